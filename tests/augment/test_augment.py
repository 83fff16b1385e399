import gzip
import json
import lzma
import textwrap

import pytest

import tiny
import treeling
from support import assert_refused, run_cli, violations
from treeling import bigram, corpus
from treeling.augment import Anchor, augment, languages_in, methods, shards
from treeling.augment.languages import files_by_language
from treeling.parser import Parser

METHODS = ["self", "unsup", "anchored"]


@pytest.fixture
def made(parser, tmp_path):
    def made(raw, **options):
        augment(raw, parser, tmp_path / "out.conllu", **options)
        return list(corpus.read(tmp_path / "out.conllu"))

    return made


def texts(sentences):
    return [corpus.text_of(sentence) for sentence in sentences]


@pytest.mark.parametrize("method", METHODS)
def test_the_treebank_is_valid_and_says_how_it_was_made(made, raw, tmp_path, method):
    sentences = made(raw, method=method, sentences=50)
    assert len(set(texts(sentences))) == len(sentences) == 50
    assert violations(tmp_path / "out.conllu") == ""
    for sentence in sentences:
        assert f"# annotation = model-labelled by Treeling, {method}\n" in str(sentence)
        assert [head == 0 for head in sentence.heads] == [r == "root" for r in sentence.deprels]
    assert [path.name for path in tmp_path.iterdir()] == ["out.conllu"]


def test_self_and_unsup_are_the_papers(made, parser, raw):
    own, redrawn = (made(raw, method=method, sentences=0) for method in ("self", "unsup"))
    assert [s.heads for s in own] == [s.heads for s in parser.annotate(own)]
    assert [s.heads for s in redrawn] == bigram.fit(own, iterations=10).trees()
    assert [s.heads for s in redrawn] != [s.heads for s in own]
    assert [(s.upos, s.lemmas, s.feats) for s in redrawn] == [
        (s.upos, s.lemmas, s.feats) for s in own
    ]
    samples = [texts(made(raw, method=method)) for method in ("self", "unsup")]
    assert samples[0] == samples[1]
    assert len(samples[0]) == 300
    assert texts(made(raw, method="self", seed=1)) != samples[0]


@pytest.mark.parametrize("unit", ["word", "lemma", "suffix", "tag"])
def test_anchored_stays_nearer_the_parser_which_names_the_new_relations(made, parser, raw, unit):
    def changed(sentences):
        return [s for s, own in zip(sentences, parsed, strict=True) if s.heads != own.heads]

    parsed = made(raw, method="self", sentences=0)
    loose, tight = (
        changed(made(raw, method="anchored", sentences=0, anchor=Anchor(unit, strength)))
        for strength in (0.2, 4)
    )
    assert len(tight) < len(loose)
    assert [s.deprels for s in loose] == [s.deprels for s in parser.relabel(loose)]


def test_each_language_has_its_own_bigram_model_however_it_is_packed(made, raw, tmp_path):
    lines = raw.read_bytes().splitlines(keepends=True)
    (tmp_path / "aa.1.txt.gz").write_bytes(gzip.compress(b"".join(lines[:100])))
    (tmp_path / "aa.2.txt.xz").write_bytes(lzma.compress(b"".join(lines[100:200])))
    (tmp_path / "bb.txt").write_bytes(b"".join(lines[200:]))
    (tmp_path / "plain").write_bytes(b"".join(lines[:200]))
    options = {"method": "unsup", "sentences": 20}
    together = made([tmp_path / n for n in ("aa.1.txt.gz", "bb.txt", "aa.2.txt.xz")], **options)
    assert [s.sent_id.rpartition("-")[0] for s in together[19:21]] == ["aa-20", "bb-1"]
    assert len({s.sent_id.rpartition("-")[2] for s in together[:20]}) == 20
    alone = made({"aa": tmp_path / "plain"}, **options)
    assert list(map(str, together[:20])) == list(map(str, alone))


def test_unusable_lines_are_counted_and_never_end_the_job(model, tmp_path):
    held_out = texts(corpus.read(tiny.TEST))[0]
    lines = [
        "Куче спи.",
        "Куче  спи .",
        held_out,
        "12 34.",
        "да " * 300 + ".",
        "а\0б.",
        "Той чете.",
    ]
    (tmp_path / "text").write_bytes(b"caf\xe9.\n" + "\n".join(lines).encode())
    (tmp_path / "more.conllu").write_text("1\tbroken\n\n" + str(corpus.from_words(["Да"], 1)))
    result = run_cli(
        *("augment", f"bg={tmp_path / 'text'}", f"bg={tmp_path / 'more.conllu'}", "-m", model),
        *("--exclude", tiny.TEST, "--summary", tmp_path / "summary.json"),
    )
    assert sorted(texts(corpus.from_text(result.stdout, "conllu"))) == [
        "Да",
        "Куче спи.",
        "Той чете.",
    ]
    summary = json.loads((tmp_path / "summary.json").read_text())["bg"]
    assert (summary["read"], summary["written"]) == (10, 3)
    reasons = ["repeated", "excluded", "without a letter", "too long", "malformed"]
    assert summary["skipped"] == {"not UTF-8": 2} | dict.fromkeys(reasons, 1)
    assert f"1 too long (first: {tmp_path / 'text'}, line 6)" in result.stderr


@pytest.mark.parametrize("method", METHODS)
def test_a_stopped_job_goes_on_to_the_same_file(made, raw, tmp_path, monkeypatch, method):
    whole = list(map(str, made(raw, method=method)))
    (tmp_path / "out.conllu").unlink()
    monkeypatch.setattr(shards, "SHARD_WORDS", 300)
    predict, parsed = Parser.predict, []

    def analyse_or_stop(self, sentences, examples=None, **options):
        if examples is None:  # not a relabelling
            parsed.append(texts(sentences))
            if len(parsed) == 4:
                raise KeyboardInterrupt
        return predict(self, sentences, examples, **options)

    monkeypatch.setattr(Parser, "predict", analyse_or_stop)
    with pytest.raises(KeyboardInterrupt):
        made(raw, method=method)
    assert not (tmp_path / "out.conllu").exists()
    damaged, *_ = (tmp_path / "out.conllu.shards").iterdir()
    damaged.write_bytes(damaged.read_bytes()[:-40])
    assert list(map(str, made(raw, method=method))) == whole
    assert sum(chunk in parsed[4:] for chunk in parsed[:3]) == 1


def test_another_models_shards_are_not_used(made, train, raw, tmp_path, monkeypatch):
    whole = list(map(str, made(raw)))
    with monkeypatch.context() as patch:
        patch.setattr(shards.Shards, "clear", lambda self: None)
        augment(raw, train(), tmp_path / "out.conllu")
    assert list(map(str, made(raw))) == whole


def test_what_cannot_work_is_refused_and_loses_nothing(made, parser, model, raw, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(raw.read_bytes())[:-50])
    (tmp_path / "numbers").write_text("1 2 3\n")
    for given, message in {"cut.gz": "unpacked", "numbers": "no usable", "absent": "read"}.items():
        with pytest.raises(treeling.InputError, match=message):
            made(tmp_path / given)
    with pytest.raises(treeling.InputError, match="is an input"):
        augment(raw, parser, tmp_path / "numbers", exclude=tmp_path / "numbers")
    assert (tmp_path / "numbers").read_text() == "1 2 3\n"
    assert_refused(run_cli("augment", raw, "--method", "best"), "best")


def test_lines_end_sentences_unless_the_text_is_wrapped(made, tmp_path):
    prose = [f"Кучето на Иван номер {n} спи под голямата маса в двора." for n in range(40)]
    (tmp_path / "wrapped").write_text(textwrap.fill(" ".join(prose), 70), "utf-8")
    assert texts(made(tmp_path / "wrapped", method="self", sentences=0)) == prose
    lines = ["Заглавие", "куче спи", "котка спи", prose[0]]
    (tmp_path / "lines").write_text("\n".join(lines), "utf-16")
    assert texts(made(tmp_path / "lines", method="self", sentences=0)) == lines


def test_a_text_file_of_unpunctuated_lines_is_excluded_line_by_line(made, tmp_path):
    (tmp_path / "held").mkdir()
    (tmp_path / "held" / "test.txt").write_text("куче спи\nкотка спи\n", "utf-8")
    (tmp_path / "text").write_text("котка спи\nптица пее\nкуче спи\n", "utf-8")
    assert texts(made(tmp_path / "text", exclude=tmp_path / "held")) == ["птица пее"]


def test_a_line_that_looks_like_a_row_does_not_make_text_a_treebank(made, raw, tmp_path):
    (tmp_path / "text").write_bytes(b"1\t2\t3\t4\t5\t6\n" + raw.read_bytes())
    assert len(made(tmp_path / "text", sentences=40)) == 40


def test_languages_are_named_by_files_and_folders(tmp_path):
    for name in ("corpus/br.txt.gz", "corpus/fo/wiki_00", "wiki/AA/wiki_00"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    names = {
        "corpus": ["br", "fo"],
        "corpus/fo": ["fo"],
        "corpus/fo/wiki_00": ["fo"],
        "wiki": ["wiki"],
    }
    names["bob/breton.txt"] = ["breton"]
    for path, languages in names.items():
        assert [language for language, _ in languages_in(tmp_path / path)] == languages


def test_anchored_keeps_the_candidates_most_agreed_on(made, raw, monkeypatch):
    def changed(candidates):
        sample = made(raw, sentences=40, anchor=Anchor(strength=0.2, candidates=candidates))
        return sum(sentence.heads != own[corpus.text_of(sentence)] for sentence in sample)

    own = {corpus.text_of(s): s.heads for s in made(raw, method="self", sentences=0)}
    assert changed(3) < changed(1)
    monkeypatch.setattr(methods, "ANCHORED_ARCS", 3000)
    assert texts(made(raw, sentences=0)) == list(own)


def test_the_format_decides_which_files_of_a_folder_are_read(tmp_path):
    (tmp_path / "bg").mkdir()
    page = tmp_path / "bg" / "page.txt"
    page.write_text("<!DOCTYPE html>\n<html><body>Той спи.</body></html>\n", "utf-8")
    assert files_by_language(tmp_path) == {tmp_path.name: []}
    assert files_by_language(tmp_path, "text") == {"bg": [page]}
