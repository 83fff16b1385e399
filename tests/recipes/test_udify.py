"""The `udify` recipe against the formulas of its authors' code."""

import json
import math
import shutil
from collections import Counter

import pytest
import torch
from torch.nn import functional

import tiny
import treeling
from support import assert_refused, run_cli, with_cells
from treeling import corpus
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.transformer import TransformerEncoder
from treeling.model.examples import Example, WordInput
from treeling.model.layers import LayerMix, dropout
from treeling.recipes import load_recipe
from treeling.training.data import read_annotated
from treeling.training.sampler import BatchSampler, udify_schedule


@pytest.fixture(scope="module")
def udify(encoder):
    def udify(settings=None, output=None, **options):
        settings = tiny.UDIFY | (settings or {})
        return treeling.train(
            tiny.TRAIN, output, recipe="udify", encoder=encoder, settings=settings, **options
        )

    return udify


def encoder_weights(parser):
    return torch.cat([weight.flatten() for weight in parser.model.network.encoder.parameters()])


def test_it_learns_all_four_tasks_and_reloads(udify, tmp_path):
    settings = {"training.epochs": 25, "training.learning_rate": 0.02, "training.encoder_rate": 0.5}
    trained = udify(settings | tiny.NO_DROPOUT, tmp_path / "model")
    gold = list(corpus.read(tiny.TRAIN))
    parsed = list(treeling.load(tmp_path / "model").annotate(gold))
    assert list(map(str, parsed)) == list(map(str, trained.annotate(gold)))
    scores = treeling.evaluate(gold, parsed)
    assert min(scores[metric] for metric in ("UPOS", "UFeats", "Lemmas", "LAS")) > 75
    mixes = trained.model.network.vector_reader.mixes
    assert sorted(mixes) == ["feats", "lemmas", "trees", "upos"]
    assert len({tuple(mix.weights.tolist()) for mix in mixes.values()}) == 4


def test_the_encoder_is_frozen_for_one_epoch_and_then_has_its_own_rate(udify):
    untouched = encoder_weights(udify({"training.epochs": 1, "training.learning_rate": 1e-9}))
    assert torch.equal(encoder_weights(udify({"training.epochs": 1})), untouched)
    # Adam's first update moves a weight by the learning rate.
    one_update = udify({"training.steps": 2, "training.batch_sentences": 32})
    moved = (encoder_weights(one_update) - untouched).abs().max().item()
    assert moved == pytest.approx(4e-5 * udify_schedule(1, 1), rel=0.05)


def test_the_schedule_is_the_authors_at_their_scale_and_shrinks_with_the_data():
    assert udify_schedule(0, 21695) == udify_schedule(21694, 21695) == 1
    factors = [udify_schedule(step, 21695) for step in range(21695, 100_000)]
    assert factors.index(max(factors)) == 29695
    assert max(factors) == pytest.approx(0.029, abs=1e-4)
    peak = max(udify_schedule(step, 200) for step in range(200, 2000))
    assert peak == pytest.approx(5 / math.sqrt(400))
    assert max(udify_schedule(step, 1) for step in range(50)) == 1


def test_the_layer_mix_drops_layers_in_training_only():
    torch.manual_seed(0)
    mix, layers = LayerMix(12, 0.1), torch.eye(12).flatten()[None]
    torch.testing.assert_close(mix.eval()(layers), torch.full((1, 12), 1 / 12))
    drawn = torch.cat([mix.train()(layers) for _ in range(500)])
    torch.testing.assert_close(drawn.sum(1), torch.ones(500))
    assert (drawn == 0).float().mean().item() == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = dropout(torch.ones(301, 333), rate)
    assert (dropped == 0).float().mean().item() == pytest.approx(rate, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)


def test_a_fifth_of_the_pieces_is_masked_in_training_only(encoder):
    recipe = load_recipe("udify", encoder=encoder)
    words = TransformerEncoder(EncoderSpec.open(str(encoder)), recipe.encoder, recipe.modules)
    seen = []
    words.transformer.register_forward_pre_hook(
        lambda module, args, kwargs: seen.append(kwargs["input_ids"]), with_kwargs=True
    )
    torch.manual_seed(0)
    words.eval()([["а"] * 20] * 40)
    assert words.tokenizer.mask_id not in seen.pop()
    words.train()([["а"] * 20] * 40)
    is_masked = seen.pop() == words.tokenizer.mask_id
    assert is_masked[:, 1:-1].float().mean().item() == pytest.approx(0.2, abs=0.04)
    assert not is_masked[:, [0, -1]].any()


def test_a_tagger_averages_by_sentence_with_smoothing(udify):
    parser = udify({"heads.columns": ["upos"], "training.epochs": 1})
    network = parser.model.network.eval()
    examples = [parser.featurizer.labelled(s) for s in list(corpus.read(tiny.TRAIN))[:5]]
    assert len(set(map(len, examples))) > 1
    batch = parser.featurizer.batch(examples, network.device)
    expected = []
    for example in examples:
        mixed = network.vector_reader.mixes["upos"](network.encoder([example.words]).words)
        scores, gold = network.taggers["upos"](mixed), torch.tensor(example.targets["upos"])
        expected.append(functional.cross_entropy(scores, gold, label_smoothing=0.03))
    loss = network(batch._replace(mean_length=sum(map(len, examples)) / 5))
    torch.testing.assert_close(loss, torch.stack(expected).mean())


def test_accumulated_gradients_equal_one_large_batch(udify):
    whole, cut = (udify(tiny.NO_DROPOUT | {"training.batch_words": n}) for n in (3200, 12))
    torch.testing.assert_close(encoder_weights(whole), encoder_weights(cut), atol=2e-5, rtol=0)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_half_precision_learns_nearly_the_same(udify, precision):
    full, half = (
        udify(tiny.NO_DROPOUT | {"training.precision": p, "training.epochs": 2}).model.network
        for p in ("fp32", precision)
    )
    ours, theirs = (network.taggers["upos"].weight for network in (half, full))
    assert not torch.equal(ours, theirs)
    assert (ours - theirs).abs().mean() < 1e-3


@pytest.mark.parametrize(("temperature", "small"), [(1, 10), (2, 25), (1000, 50)])
def test_temperature_evens_out_the_treebanks(temperature, small):
    sizes = {"a": 90, "b": 10}
    treebanks = [[Example([WordInput(name, name)])] * size for name, size in sizes.items()]
    settings = {"training.temperature": temperature, "training.batch_sentences": 20}
    steps = BatchSampler(treebanks, load_recipe(settings=settings).training, 0, 1).epoch(0)
    assert Counter(e.words[0] for step in steps for e in step) == {"a": 100 - small, "b": small}
    assert sum(len({e.words[0] for e in step}) == 2 for step in steps) >= 3


def test_a_release_folder_gives_each_part_its_own_files(tmp_path):
    for name in ("UD_A/a_x-ud-train", "UD_B/b_x-ud-train", "UD_B/b_x-ud-dev", "UD_C/c_x-ud-test"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        text = (tiny.TRAIN if "train" in name else tiny.TEST).read_text("utf-8")
        own_ids = text.replace("# sent_id = ", f"# sent_id = {name[5]}")
        (tmp_path / f"{name}.conllu").write_text(own_ids, "utf-8")
    withheld = with_cells(tiny.TRAIN.read_text("utf-8"), lambda _, cells: cells.__setitem__(1, "_"))
    (tmp_path / "d_x-ud-train.conllu").write_text(withheld, "utf-8")
    data = read_annotated(load_recipe(), tmp_path, tmp_path, tmp_path)
    n_train, n_test = (len(list(corpus.read(path))) for path in (tiny.TRAIN, tiny.TEST))
    assert [*map(len, data.train), len(data.dev)] == [n_train, n_train, n_test]
    assert list(data.watched) == ["c_x"]
    with pytest.raises(treeling.InputError, match=r"has no \*-dev.conllu"):
        read_annotated(load_recipe(), tmp_path, dev=tmp_path / "UD_C")


def test_watched_treebanks_are_scored_each_epoch_and_drawn(udify, model, tmp_path):
    watched = udify(output=tmp_path / "a", watch=[tiny.TEST, tiny.TRAIN])
    assert torch.equal(encoder_weights(watched), encoder_weights(udify()))
    history = tmp_path / "a.history.jsonl"
    rows = [json.loads(line) for line in history.read_text().splitlines()]
    assert [(row["epoch"], row["treebank"]) for row in rows] == [
        (epoch, name) for epoch in (1, 2, 3) for name in ("test", "train")
    ]
    final = treeling.evaluate(tiny.TEST, watched.annotate(corpus.read(tiny.TEST)))["UAS"]
    assert rows[-2]["UAS"] == round(final, 2)
    shutil.copy(history, tmp_path / "$b$.history.jsonl")
    for histories, label in (([history], "train"), (tmp_path.glob("*.jsonl"), "$b$")):
        assert run_cli("plot", "curves", *histories, "-o", tmp_path / "c.svg").returncode == 0
        assert f"<!-- {label} -->" in (tmp_path / "c.svg").read_text()
    assert_refused(run_cli("plot", "curves", tiny.TEST, "-o", tmp_path / "d.svg"), "line 1")
    drawn = run_cli(
        "plot", "differences", tmp_path / "a", model, tiny.TEST, "-o", tmp_path / "d.svg"
    )
    other = treeling.evaluate(tiny.TEST, treeling.load(model).annotate(corpus.read(tiny.TEST)))
    assert drawn.stdout == f"test\t{other['UAS'] - final:+.2f}\n"
    assert "<!-- test -->" in (tmp_path / "d.svg").read_text()
