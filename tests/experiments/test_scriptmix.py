"""The paper's figures and tables, at a tiny scale."""

import shutil
from xml.etree import ElementTree

import pytest
import torch
from typer.testing import CliRunner

import tiny
import treeling
from support import benchmark_data, run_cli
from treeling.cli import app
from treeling.experiments import figures, scriptmix
from treeling.experiments.scriptmix import Result, format_tables, paper
from treeling.experiments.splits import find_treebank, make_splits
from treeling.rawtext.keys import sentence_key


def test_gradients_of_two_scripts_agree_less_than_those_of_one(raw, adapted, tmp_path):
    settings = tiny.ADAPT | {"adapt.batch_blocks": 64, "adapt.learning_rate": 1e-4}
    found = figures.gradient_similarity(raw, points=3, encoder=adapted(), settings=settings)
    assert len(found.dual) == len(found.separate) == 3
    assert sum(found.dual) < sum(found.separate)
    figures.plot_gradient_similarity(found, tmp_path / "gradients.png")
    assert (tmp_path / "gradients.png").read_bytes().startswith(b"\x89PNG")


def test_similarities_are_smoothed_before_they_are_divided():
    similarities = figures.Similarities(separate=[0.5, 1.0], dual=[0.25, 0.0])
    assert figures.relative_similarity(similarities) == pytest.approx([0.5, 0.15 / 0.7])


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("recipe", ["scriptmix", "adapterfusion"])
def test_fusion_weights_are_shares_for_each_layer_and_piece(adapted, tmp_path, recipe):
    parser = treeling.train(
        tiny.TRAIN, recipe=recipe, encoder=adapted(), settings={"training.steps": 1}
    )
    pieces, weights = figures.fusion_weights(parser, "Иван спи. Второ изречение.")
    assert "".join(pieces).replace("#", "") == "[CLS]Иванспи.[SEP]"
    torch.testing.assert_close(weights.sum(-1), torch.ones(4, len(pieces)))
    figures.plot_fusion_weights(["$<b>$", "ሰላም", *pieces[2:]], weights, tmp_path / "fusion.svg")
    assert ElementTree.parse(tmp_path / "fusion.svg").getroot().tag.endswith("svg")


def test_a_model_without_fusion_has_no_fusion_weights(parser):
    with pytest.raises(treeling.InputError, match="fuses no modules"):
        figures.fusion_weights(parser, "Иван спи.")


@pytest.mark.parametrize("language", paper.TREEBANKS)
def test_no_split_leaks(language):
    runs = make_splits(find_treebank(benchmark_data() / "scriptmix", paper.TREEBANKS[language]))
    assert len(runs) == (5 if language in ("ug", "cu") else 8)
    for seed, split in enumerate(runs):
        keys = [set(map(sentence_key, part)) for part in split]
        assert sum(map(len, keys)) == len(set().union(*keys))
        assert split.few(16, seed).train == split.few(32, seed).train[:16]


def test_tables_take_means_only_of_whole_rows():
    results = [
        Result(recipe, language, shots, "UPOS", score, 2**21)
        for recipe, score in [
            ("madx-va", 10),
            ("madx-tl", 20),
            ("scriptmix", 30),
            ("scriptmix", 50),
        ]
        for language in paper.TREEBANKS
        for shots in ("16", "32")
    ]
    tables = format_tables([*results, Result("adapterfusion", "cu", "32", "UPOS", 5, 0)])
    assert "| scriptmix | 40.00 (79.85) |" in tables
    assert "| 40.00 (82.45) | 40.00 (76.26) |" in tables
    assert "| 5.00 (63.62) | – (71.09) | – (76.31) | – (80.17) | – (73.95) |" in tables
    assert "| best of madx-va and madx-tl | 20.00 (61.83) | – (24.81) |" in tables
    assert "| scriptmix | 2.00 (7.64) | 40.00 (72.97) |" in tables


def test_reproduce_runs_a_subset_once(raw, encoder, tmp_path, monkeypatch):
    (tmp_path / "ud/UD_Erzya-JR").mkdir(parents=True)
    shutil.copy(tiny.TRAIN, tmp_path / "ud/UD_Erzya-JR/myv_jr-ud-test.conllu")
    shutil.copy(raw, tmp_path / "myv.txt")
    settings = tiny.ADAPT | {"training.epochs": 2}
    arguments = ["--treebanks", tmp_path / "ud", "--raw", tmp_path, "-o", tmp_path / "out"]
    arguments += [
        "--language",
        "myv",
        "--recipe",
        "madx-va",
        "--recipe",
        "scriptmix",
        "--shots",
        16,
    ]
    arguments += ["--runs", 1, "--encoder", encoder, *tiny.as_options(settings)]
    printed = run_cli("reproduce", "scriptmix", *arguments)
    assert "Table 3: LAS, 16 sentences" in printed.stdout, printed.stderr

    monkeypatch.delattr("treeling.experiments.scriptmix.runs.fit_model")
    results = scriptmix.reproduce(
        *(tmp_path / "ud", tmp_path, tmp_path / "out"),
        languages=["myv"],
        recipes=["madx-va"],
        shots=["16"],
        runs=1,
        encoder=encoder,
        settings=settings,
    )
    assert len(results) == 2
    rows = [line for line in format_tables(results).split("\n") if line.startswith("| madx-va")]
    assert len(rows) == 2
    assert all(row in printed.stdout for row in rows)


def test_the_plot_commands_write_pictures(raw, adapted, tmp_path):
    options = {"recipe": "scriptmix", "encoder": adapted(), "settings": {"training.steps": 1}}
    treeling.train(tiny.TRAIN, tmp_path / "model", **options)
    gradients = ["gradients", raw, "--encoder", adapted(), *tiny.as_options(tiny.ADAPT)]
    for arguments in (["fusion", "Иван спи.", "--model", tmp_path / "model"], gradients):
        picture = tmp_path / f"{arguments[0]}.pdf"
        CliRunner().invoke(app, ["plot", *map(str, arguments), "-o", str(picture)])
        assert picture.read_bytes().startswith(b"%PDF")
