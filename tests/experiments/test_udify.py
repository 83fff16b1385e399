import shutil

import pytest

import tiny
import treeling
from support import run_cli
from treeling import corpus
from treeling.experiments import udify
from treeling.experiments.udify import Result, format_tables


@pytest.fixture
def folders(raw, tmp_path):
    release, texts = tmp_path / "ud", tmp_path / "raw"
    release.mkdir()
    texts.mkdir()
    for name in ("kk_ktb-ud-train", "bg_btb-ud-train", "fo_farpahc-ud-train"):
        shutil.copy(tiny.TRAIN, release / f"{name}.conllu")
    for name in ("kk_ktb", "fo_oft", "bg_btb"):
        shutil.copy(tiny.TEST, release / f"{name}-ud-test.conllu")
    lines = raw.read_text("utf-8").split("\n")
    leaked = corpus.text_of(next(corpus.read(tiny.TEST)))
    for code, part in (("kk", lines[:40]), ("fo", lines[40:80])):
        (texts / f"{code}.txt").write_text("\n".join([leaked, *part]), "utf-8")
    return release, texts, tmp_path / "work"


def test_a_small_study_runs_once_and_keeps_test_sentences_out(folders, encoder):
    release, texts, work = folders
    settings = tiny.UDIFY | {"training.epochs": 1}
    options = {"languages": ["kk", "fo"], "other_sentences": 10, "raw_sentences": 30}
    results = udify.reproduce(*folders, encoder=encoder, settings=settings, **options)
    assert [(r.method, r.treebank) for r in results] == [
        (method, name)
        for method in ("baseline", "self", "unsup", "unsup+")
        for name in ("kk_ktb", "fo_oft", "bg_btb")
    ]
    assert results[4].scores["trees"] == results[1].scores["UAS"]
    [baseline], [made] = work.glob("baseline-*[0-9a-f]/"), work.glob("unsup-*.conllu")
    n_train = len(list(corpus.read(tiny.TRAIN)))
    assert treeling.load(baseline).model.provenance.sentences == n_train + 10  # and no Faroese
    assert len(list(corpus.read(made))) == 60
    assert corpus.text_of(next(corpus.read(tiny.TEST))) not in made.read_text("utf-8")
    written = {path: path.stat().st_mtime_ns for path in work.rglob("*")}
    again = run_cli(
        *("reproduce", "udify", "--treebanks", release, "--raw", texts, "-o", work),
        *("--language", "kk", "--language", "fo", "--other-sentences", 10, "--raw-sentences", 30),
        *("--encoder", encoder, *tiny.as_options(settings)),
    )
    assert again.stdout == format_tables(results) + "\n"
    assert {path: path.stat().st_mtime_ns for path in work.rglob("*")} == written


def test_test_sets_are_combined_by_their_words_and_seeds_by_their_mean():
    results = [
        Result("unsup", seed, name, words, {"UAS": uas + 2 * seed})
        for seed in (0, 1)
        for name, words, uas in (("br_keb", 300, 60), ("fo_oft", 100, 80))
    ]
    row = format_tables(results).split("\n")[4]
    assert "| 61.0 (72.7) | 81.0 (71.9) | – (88.0) |" in row
    assert row.endswith("| – (68.7) |")  # the paper's figure is for four languages
    results += [
        Result("unsup", seed, name, 200, {"UAS": 50})
        for seed in (0, 1)
        for name in ("tl_trg", "yo_ytb")
    ]
    assert format_tables(results).split("\n")[4].endswith("| 58.0 (68.7) |")
