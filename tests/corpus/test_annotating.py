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
