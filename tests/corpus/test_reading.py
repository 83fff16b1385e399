import io
import pickle
import re
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import benchmark_data
from treeling import corpus
from treeling.errors import InputError


def rows(*ids):
    return "".join(f"{id}\tw" + "\t_" * 8 + "\n" for id in ids)


def test_writing_gives_back_the_bytes(treebank, saved, tmp_path):
    corpus.write(corpus.read(saved(treebank)), tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == treebank.encode()


def test_lists_hold_syntactic_words_only(treebank, saved):
    first, second = corpus.read(saved(treebank))
    assert first.forms == ["Vamos", "nos", ",", '"', "ya", '"', "#", "_", "10 000"]
    assert first.heads == [0, 1, 1, 5, 1, 5, 1, 1, 1]
    assert (len(first), first.xpos[:3], first.feats[0]) == (9, ["v", "p", "_"], "Mood=Imp")
    assert (first.line, first.word_line(0), first.word_line(3)) == (1, 6, 10)
    assert (second.line, second.sent_id, second.lemmas) == (17, "a-2", ["мон", "сёрмадомс"])
    assert (second.upos, second.deprels) == (["PRON", "VERB"], ["nsubj", "root"])


@pytest.mark.parametrize(
    "ids",
    [
        ["0.1", 1, 2],
        ["1-2", 1, "1.1", 2],
        [1, *(f"1.{node}" for node in range(1, 12)), 2],
    ],
)
def test_empty_nodes_are_kept_and_hidden_anywhere(ids):
    sentence = corpus.Sentence(rows(*ids))
    assert (len(sentence), str(sentence)) == (2, rows(*ids) + "\n")


@pytest.mark.parametrize("mark", "\u2028\u2029\x85\x0b\x0c\x1c")
def test_unicode_line_separators_do_not_end_a_line(mark, saved):
    (sentence,) = corpus.read(saved(f"# text = a{mark}b\n" + rows(1).replace("w", f"a{mark}b")))
    assert sentence.forms == [f"a{mark}b"]


@pytest.mark.parametrize("junk", ["_", "x", "-1", "99", "1.5"])
def test_junk_in_head_is_read_as_no_head(junk):
    assert corpus.Sentence(f"1\tw\t_\t_\t_\t_\t{junk}\t_\t_\t_").heads == [None]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (rows(1, 3), 2, "found ID 3 where 2"),
        (rows(1, 1), 2, "found ID 1 where 2"),
        (rows(1) + "\n" + rows(2), 3, "found ID 2 where 1"),
        (rows("01"), 1, "not an ID"),
        (rows(1, "1.2"), 2, "where 1.1 or 2"),
        (rows("1-3", 1, 2), 1, "range 1-3 does not fit"),
        (rows("1-2", 1, "2-3", 2, 3), 3, "range 2-3 does not fit"),
        (rows(1, "2-2", 2), 2, "covers only one word.*lenient"),
        (rows(1) + "# late\n" + rows(2), 2, "comment"),
        ("# sent_id = a\n\n# sent_id = b\n" + rows(1), 1, "no words"),
        (rows(1) + "\n# sent_id = cut\n", 3, "no words"),
        (rows(1) + "2\tw\t_", 2, "found 3"),
        (rows(1).replace("w", ""), 1, "FORM is empty"),
    ],
)
def test_broken_structure_is_refused_with_its_line(text, line, cause, reread):
    with pytest.raises(InputError, match=rf"input, line {line}\b.*{cause}"):
        reread(text)


def test_lenient_mode_drops_a_one_word_range_but_not_its_spacing(saved):
    text = rows(1, "2-2").removesuffix("_\n") + "SpaceAfter=No\n" + rows(2)
    (sentence,) = corpus.read(saved(text), lenient=True)
    assert str(sentence) == rows(1, 2).removesuffix("_\n") + "SpaceAfter=No\n\n"
    assert sentence.word_line(1) == 3


def test_an_endless_line_is_refused(reread):
    with pytest.raises(InputError, match=r"line 1: .* 16 MiB"):
        reread("x" * 17_000_000)


@pytest.mark.parametrize("unit", [rows(1, 2) + "\n", "One more. ", "word ", "字", "word\n"])
def test_standard_input_is_streamed(unit, monkeypatch):
    stream = io.BytesIO(unit.encode() * (2_000_000 // len(unit)))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert len(next(corpus.read_input("-"))) > 0
    assert stream.tell() < 500_000


def test_text_that_is_not_nfc_is_kept_with_one_warning(treebank, reread, caplog):
    assert reread(treebank) == treebank
    assert caplog.messages == []
    decomposed = rows(1, 2) + "3\tⲁ\u0304\u0323" + "\t_" * 8 + "\n\n"
    decomposed += unicodedata.normalize("NFD", treebank)
    assert reread(decomposed) == decomposed
    (warning,) = caplog.messages
    assert "line 3" in warning and "NFC" in warning


def test_sentences_can_be_pickled(treebank, saved):
    sentences = list(corpus.read(saved(treebank)))
    assert "".join(map(str, pickle.loads(pickle.dumps(sentences)))) == treebank


@given(data=st.data())
def test_damage_is_refused_or_read_stably(data, treebank):
    at = data.draw(st.integers(0, len(treebank)))
    inserted = data.draw(st.text('\t\n\r "#12-.\ufeffж', max_size=3))
    damaged = treebank[:at] + inserted + treebank[at + data.draw(st.integers(0, 30)) :]
    try:
        written = "".join(map(str, corpus.from_text(damaged, "conllu")))
    except InputError as error:
        assert re.match(r"the text, line \d+", str(error))
    else:
        assert "".join(map(str, corpus.from_text(written, "conllu"))) == written


def test_real_treebanks_come_back_byte_for_byte():
    folders = ["scriptmix", "udify", "sources", "splits", "format/valid", "format/eval"]
    paths = [path for folder in folders for path in (benchmark_data() / folder).rglob("*.conllu")]
    assert paths
    for path in paths:
        assert "".join(map(str, corpus.read(path))).encode() == path.read_bytes(), path


def test_the_validators_bad_files_are_read_rightly_or_refused_with_a_line():
    paths = list((benchmark_data() / "format").glob("invalid-*/*.conllu"))
    assert paths
    for path in paths:
        try:
            sentences = list(corpus.read(path))
        except InputError as error:
            assert re.search(rf"{path.name}, line \d+", str(error))
        else:
            blocks = re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip())
            forms = [re.findall(r"(?m)^\d+\t *(.*?) *\t", block) for block in blocks]
            assert [sentence.forms for sentence in sentences] == forms, path
