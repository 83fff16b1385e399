import conllu
import pytest

from treeling import corpus
from treeling.errors import InputError


def chain(sentence):
    words = len(sentence)
    heads, deprels = [*range(2, words + 1), 0], [*["nmod:poss"] * (words - 1), "root"]
    return sentence.annotated(upos=["X"] * words, heads=heads, deprels=deprels)


def column(sentence, index):
    lines = str(sentence).strip().split("\n")
    return [line.split("\t")[index] for line in lines if not line.startswith("#")]


@pytest.fixture
def sentences(treebank):
    return corpus.from_text(treebank, "conllu")


def test_only_the_given_column_changes(sentences):
    before = sentences[0]
    after = before.annotated(xpos=list("abcdefghi"))
    assert column(after, 4) == list("_abc_defghi")
    assert all(column(after, index) == column(before, index) for index in range(10) if index != 4)
    assert str(after).split("1-2")[0] == str(before).split("1-2")[0]
    assert (after.line, after.word_line(3)) == (before.line, before.word_line(3))


def test_an_enhanced_graph_follows_the_new_tree(sentences, violations):
    assert violations(sentences) == ""
    parsed = [chain(sentence) for sentence in sentences]
    assert violations(parsed) == ""
    assert column(parsed[0], 8)[:5] == ["_", "2:nmod:poss", "3:nmod:poss", "4:nmod:poss", "9:dep"]


def test_no_enhanced_graph_is_made_up(violations):
    parsed = chain(corpus.from_words(["a", "b"], 1))
    assert column(parsed, 8) == ["_", "_"]
    assert violations([parsed]) == ""
    assert violations([parsed.annotated(heads=[0, 0])]) != ""


@pytest.mark.parametrize(
    "columns",
    [{"upos": ["X"]}, {"lemmas": ["a", "b\tc"]}, {"feats": ["", "_"]}, {"heads": [0, 3]}],
)
def test_cells_that_would_break_the_file_are_refused(columns, sentences):
    with pytest.raises(InputError, match=r"line 17 \(sentence a-2\)"):
        sentences[1].annotated(**columns)


def test_given_words_are_final():
    words = ["can't", "#", "_", "10 000", '""""']
    sentence = corpus.from_words(words, "s1")
    assert (corpus.Sentence(str(sentence)).forms, sentence.sent_id) == (words, "s1")


@pytest.mark.parametrize("words", [[], [""], [" "], ["a\tb"], ["a", "b\n"], ["a "]])
def test_words_that_conllu_cannot_hold_are_refused(words):
    with pytest.raises(InputError, match="sentence 7: "):
        corpus.from_words(words, 7)


def test_token_lists_lose_nothing(sentences, treebank):
    token_lists = [corpus.to_tokenlist(sentence) for sentence in sentences]
    assert list(map(list, token_lists)) == list(map(list, conllu.parse(treebank)))
    assert "".join(str(corpus.from_tokenlist(tokens)) for tokens in token_lists) == treebank


def test_token_lists_are_written_as_conllu_and_other_things_refused(treebank, tmp_path):
    corpus.write(conllu.parse(treebank)[1:], tmp_path / "output")
    with pytest.raises(InputError, match="no sentence"):
        corpus.write([["a", "b"]], tmp_path / "output")
    assert (tmp_path / "output").read_text(encoding="utf-8") == treebank.split("\n\n", 1)[1]


def test_a_token_list_needs_only_forms():
    sentence = corpus.from_tokenlist(conllu.TokenList([{"form": "a"}, {"upos": "X", "form": "_"}]))
    assert (sentence.forms, sentence.upos) == (["a", "_"], ["_", "X"])
    with pytest.raises(InputError, match="FORM is empty"):
        corpus.from_tokenlist(conllu.TokenList([{"upos": "X"}]))


def sentence_of(*rows):
    """Returns a sentence of rows that give ID, FORM, DEPS and MISC."""
    cells = [row.split() for row in rows]
    lines = ["\t".join([*row[:2], *"______", *row[2:]]) for row in cells]
    return corpus.Sentence("# sent_id = 1\n" + "\n".join(lines))


def test_token_misc_passes_over_empty_nodes_and_the_words_of_multiword_tokens():
    inside = ("1 de _ A=1", "2 el _ _", "2.1 es _ B=2")
    sentence = sentence_of("1-2 del _ _", *inside, "3 mar _ C=3")
    expected = sentence_of("1-2 del _ D=4", *inside, "3 mar _ _")
    assert str(sentence.with_token_misc(["D=4", "_"])) == str(expected)
    with pytest.raises(InputError, match="3 values of MISC for 2 tokens"):
        sentence.with_token_misc(["_", "_", "_"])
    with pytest.raises(InputError, match="no tab"):
        sentence.with_token_misc(["a\tb", "_"])


def test_without_graph_drops_only_deps_and_empty_nodes():
    sentence = sentence_of("1-2 del _ A=1", "1 de 2:case _", "1.1 es 0:root _", "2 el 1.1:obl B=2")
    expected = sentence_of("1-2 del _ A=1", "1 de _ _", "2 el _ B=2")
    assert str(sentence.without_graph()) == str(expected)
