"""CoNLL-U Plus and CoNLL-X, whose columns are not the ten standard ones."""

import pickle
from pathlib import Path

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeling
from treeling import corpus
from treeling.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
STANDARD = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
PLUS = """\
# global.columns = ID MY:NE FORM UPOS MY:GLOSS
# sent_id = a
1;B-PER;Мария;_;Mary
2;O;спи;_;sleep.3SG

# sent_id = b
1;O;Той;_;he
2;O;пие;_;drink.3SG
3;O;чай;NOUN;green tea

""".replace(";", "\t")
CONLL_X = "1;Тя;тя;PRON;_;_;2;nsubj;2;SBJ\n2;спи;спя;VERB;_;_;0;root;0;ROOT\n\n".replace(";", "\t")


def written(sentences):
    return "".join(corpus.serialize(sentences))


def in_columns(text, names):
    lines = [f"# global.columns = {' '.join(names)}"]
    for number, line in enumerate(text.split("\n")):
        cells = dict(zip(STANDARD, line.split("\t"), strict=False))
        is_row = line[:1].isdigit()
        lines.append("\t".join(cells.get(name, f"{number}") for name in names) if is_row else line)
    return "\n".join(lines)


@given(names=st.permutations([*STANDARD, "MY:ONE", "MY:TWO"]))
def test_columns_are_read_by_name_and_come_back_as_they_were(names, treebank):
    text = in_columns(treebank, names)
    sentences = corpus.from_text(text, "auto")
    assert "".join(map(str, sentences)) == treebank
    assert written(iter(pickle.loads(pickle.dumps(sentences)))) == text


def test_a_header_of_the_standard_columns_is_a_plain_comment(treebank, reread):
    text = treebank + in_columns(treebank, STANDARD)
    assert reread(text) == text
    assert reread(PLUS + in_columns(treebank, STANDARD)).endswith(treebank)


def test_words_are_numbered_where_there_is_no_id():
    text = "# global.columns = FORM UPOS\n# sent_id = 1\n#\tSYM\n1\tNUM\n\n"
    [sentence] = corpus.from_text(text, "auto")
    assert written([sentence]) == text
    assert written([sentence.annotated(heads=[0, 1])]).split("\n")[::3] == [
        "# global.columns = FORM UPOS ID HEAD",
        "1\tNUM\t2\t1",
    ]


def test_a_column_that_only_the_last_sentence_fills_is_added():
    first, last = corpus.from_text(PLUS, "auto")
    read = conllu.parse(written(iter([first, last.annotated(lemmas=["той", "пия", "чай"])])))
    assert [word["lemma"] for words in read for word in words] == ["_", "_", "той", "пия", "чай"]


def test_sentences_of_different_files_get_one_header(treebank, tmp_path):
    plain = corpus.from_text(treebank, "auto")
    sentences = corpus.from_text(in_columns(treebank, STANDARD) + PLUS, "auto")
    corpus.write(sentences, tmp_path / "out")
    read = conllu.parse((tmp_path / "out").read_text("utf-8"))
    assert [words[0]["my:gloss"] for words in read] == ["_", "_", "Mary", "he"]
    assert [*map(str, corpus.read(tmp_path / "out"))] == [*map(str, plain + sentences[2:])]


def test_parsing_keeps_extra_columns_and_loses_no_prediction(parser, saved, tmp_path):
    parser.parse_file(saved(PLUS, "in.conllup"), tmp_path / "out")
    text = (tmp_path / "out").read_text("utf-8")
    assert text.startswith("# global.columns = ID MY:NE FORM UPOS MY:GLOSS LEMMA")
    plain = parser.parse([["Мария", "спи"], ["Той", "пие", "чай"]])
    for parsed in (conllu.parse(text), parser.parse(PLUS)):
        assert [word["my:gloss"] for word in parsed[1]] == ["he", "drink.3SG", "green tea"]
        for field in ("form", "lemma", "upos", "head", "deprel"):
            assert [word[field] for word in parsed[1]] == [word[field] for word in plain[1]]


def test_token_lists_keep_their_extra_fields(parser):
    parsed = parser.parse(conllu.parse(PLUS))
    assert [(word["form"], word["my:ne"]) for word in parsed[0]] == [
        ("Мария", "B-PER"),
        ("спи", "O"),
    ]


def test_the_header_is_first_whichever_sentence_is_selected(parser, saved, tmp_path):
    output, known = tmp_path / "batch", saved("Мария спи\n", "known.txt")
    treeling.select(saved(PLUS), parser, output, exclude=known)
    [chosen] = conllu.parse(output.read_text("utf-8"))
    assert [word["my:gloss"] for word in chosen] == ["he", "drink.3SG", "green tea"]


def test_it_is_trained_on_and_scored_like_plain_conllu(saved):
    plain = EXAMPLES / "test.conllu"
    plus = saved(in_columns(plain.read_text("utf-8"), ["MY:X", *STANDARD[::-1]]), "x.conllup")
    first, second = corpus.read_treebanks_by_file([plain, plus])
    assert [*map(str, first)] == [*map(str, second)]
    assert treeling.evaluate(plain, plus)["LAS"] == 100


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tMary", "", r"line 3 \(sentence a\): this CoNLL-U Plus file names 5 columns.* has 4"),
        ("FORM", "WORD", "line 1: .* no column FORM"),
        ("MY:NE", "upos", "line 1: .* UPOS twice"),
        ("global.columns", "columns", "line 3 .*CoNLL-U Plus"),
    ],
)
def test_columns_that_do_not_fit_are_explained(old, new, message):
    with pytest.raises(InputError, match=message):
        corpus.from_text(PLUS.replace(old, new), "auto")


def test_conll_x_has_no_enhanced_graph_and_no_misc():
    [sentence] = corpus.from_text(CONLL_X, "auto")
    assert sentence.misc == ["_", "_"]
    parsed = written([sentence.annotated(heads=[0, 1], deprels=["root", "dep"])])
    assert [row.split("\t")[6:] for row in parsed.split("\n")[:2]] == [
        ["0", "root", "_", "_"],
        ["1", "dep", "_", "_"],
    ]
    [kept] = conllu.parse(written([sentence.annotated(heads=[2, 0], keep_graph=True)]))
    assert [(word["phead"], word["pdeprel"]) for word in kept] == [("2", "SBJ"), ("0", "ROOT")]
