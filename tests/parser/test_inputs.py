"""What goes into `parse`, and what comes back unchanged."""

import subprocess
import sys

import conllu
import pytest

import tiny
import treeling
from support import assert_refused, run_cli, violations, with_cells
from treeling import corpus

ENHANCED = """\
# newdoc
# sent_id = plain
# text = Иван спи
1 Иван Иван PROPN _ _ 2 nsubj 2:nsubj Gloss=Ivan
2 спи спя VERB _ _ 0 root 0:root _

# a free comment
# sent_id = gapped
# text = Иван пие чай, аМария кафе
1 Иван Иван PROPN _ _ 2 nsubj 2:nsubj _
2 пие пия VERB _ _ 0 root 0:root _
3 чай чай NOUN _ _ 2 obj 2:obj SpaceAfter=No
4 , , PUNCT _ _ 6 punct 6.1:punct _
5-6 аМария _ _ _ _ _ _ _ _
5 а а CCONJ _ _ 6 cc 6.1:cc _
6 Мария Мария PROPN _ _ 2 conj 6.1:nsubj _
6.1 пие пия VERB _ _ _ _ 2:conj CopyOf=2
7 кафе кафе NOUN _ _ 6 orphan 6.1:obj _

"""
ENHANCED = "\n".join(
    line if line.startswith("#") else line.replace(" ", "\t") for line in ENHANCED.split("\n")
)
TEXT = "Иван пие чай. Къде е #котката?\n\nДнес\u2028не знам."


@pytest.fixture
def parse(parser, tmp_path):
    def parse(content, name="input.conllu", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        parser.parse_file(tmp_path / name, tmp_path / "output.conllu", **options)
        assert violations(tmp_path / "output.conllu") == ""
        return (tmp_path / "output.conllu").read_text(encoding="utf-8")

    return parse


def test_the_model_has_learned_its_data(parser):
    scores = treeling.evaluate(tiny.TRAIN, parser.annotate(corpus.read(tiny.TRAIN)))
    assert min(scores[metric] for metric in ("UPOS", "UFeats", "Lemmas", "LAS")) > 80


def test_comments_ranges_empty_nodes_and_misc_come_back(parse):
    def kept(text):
        rows = [line.split("\t") for line in text.split("\n")]
        return [cells[:2] + cells[9:] for cells in rows if not cells[0].startswith("# draft")]

    assert kept(parse(ENHANCED)) == kept(ENHANCED)


def test_no_stale_deps_are_left(parse):
    for sentence in conllu.parse(parse(ENHANCED)):
        for word in sentence.filter(id=lambda number: isinstance(number, int)):
            assert word["deps"] in (None, [(word["deprel"], word["head"])])


@pytest.mark.parametrize("old", [["_"] * 6, ["x", "X", "x", "A=B", "0", "punct"], ["1"] * 6])
def test_annotation_in_the_input_is_ignored(parse, old):
    def overwrite(_, cells):
        cells[2:8] = old

    gold = tiny.TEST.read_text(encoding="utf-8")
    assert parse(with_cells(gold, overwrite)) == parse(gold)


@pytest.mark.parametrize("format", ["auto", "text", "lines"])
def test_plain_text_becomes_valid_conllu(parse, format):
    sentences = conllu.parse(parse(TEXT, "input.txt", format=format))
    letters = "".join(token["form"] for sentence in sentences for token in sentence)
    assert letters == "".join(TEXT.split())
    assert all({"sent_id", "text"} <= set(sentence.metadata) for sentence in sentences)


def test_every_python_input_gives_token_lists(parser, parse):
    from_text = parser.parse(TEXT)
    assert "".join(s.serialize() for s in from_text) == parse(TEXT, "input.txt")
    words = [[token["form"] for token in sentence] for sentence in from_text]
    heads = [[token["head"] for token in sentence] for sentence in from_text]
    for many in (words, iter(words), from_text):
        assert [[token["head"] for token in s] for s in parser.parse(many)] == heads
    for one in (words[0], from_text[0]):
        parsed = parser.parse(one)
        assert isinstance(parsed, conllu.TokenList)
        assert [token["head"] for token in parsed] == heads[0]


def test_a_string_of_conllu_is_not_taken_for_prose(parser, parse):
    assert "".join(sentence.serialize() for sentence in parser.parse(ENHANCED)) == parse(ENHANCED)


def test_a_token_list_is_not_changed(parser):
    given = conllu.parse(ENHANCED)[1]
    before = given.serialize()
    assert [token["id"] for token in parser.parse(given)] == [token["id"] for token in given]
    assert given.serialize() == before


@pytest.mark.parametrize("nothing", ["", " \n", []])
def test_nothing_in_gives_nothing_out(parser, nothing):
    assert parser.parse(nothing) == []


@pytest.mark.parametrize("wrong", [[[]], ["да", ""], ["да\tне"], ["да", 3], [3], b"bytes", None])
def test_what_is_no_sentence_is_refused(parser, wrong):
    with pytest.raises(treeling.InputError):
        parser.parse(wrong)


def test_a_new_process_gives_the_same_output(model, parse):
    result = run_cli("parse", "-", "--model", model, stdin=ENHANCED)
    assert (result.stdout, result.stderr) == (parse(ENHANCED), "")


def test_a_fault_late_in_the_file_leaves_the_old_output(model, tmp_path):
    good = tiny.TRAIN.read_text(encoding="utf-8") * 100
    (tmp_path / "bad.conllu").write_text(good + "1\tword\n\n", encoding="utf-8")
    (tmp_path / "out.conllu").write_text("earlier work")
    options = ["-m", model, "-o", tmp_path / "out.conllu", "--force"]
    result = run_cli("parse", tmp_path / "bad.conllu", *options)
    assert_refused(result, f"bad.conllu, line {good.count(chr(10)) + 1}")
    assert (tmp_path / "out.conllu").read_text() == "earlier work"
    assert {path.name for path in tmp_path.iterdir()} == {"bad.conllu", "out.conllu"}


def test_a_missing_model_is_refused():
    assert_refused(run_cli("parse", tiny.TEST, "--model", "nowhere"), "nowhere", "not a model")


def test_the_command_line_starts_without_torch():
    check = "import sys, treeling.cli; sys.exit(bool({'torch', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
