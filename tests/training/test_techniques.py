"""Each technique that is there for accuracy leaves a trace in the weights of a tiny model."""

import shutil

import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook
from transformers import AutoModelForMaskedLM

import treeling.model.folder
from treeling.model.rows import SPELLING

# With no decay, a weight moves only if the loss depends on it.
BRIEF = {"training.steps": 3, "training.weight_decay": 0, "raw.words": 300}


def weights_of(parser, prefix):
    """Return all the weights whose names start with `prefix`, as one vector."""
    named = parser.model.network.named_parameters()
    return torch.cat([each.detach().flatten() for name, each in named if name.startswith(prefix)])


def spelling_rows(parser, is_wanted):
    """Return the embeddings of the wanted spelling features, in the order of their names."""
    network = parser.model.network
    rows = dict(zip(network.vocabulary.spelling, network.state_dict()[SPELLING][1:], strict=True))
    return torch.stack([rows[feature] for feature in sorted(filter(is_wanted, rows))])


def learns_raw_words(train, raw, settings):
    """Return whether training moves the features that only the raw text has."""
    rows = []
    for rate in (0.01, 0.02):
        parser = train(raw=raw, settings=BRIEF | settings | {"training.learning_rate": rate})
        rows.append(spelling_rows(parser, lambda feature: "ѫ" in feature))
    return not torch.equal(*rows)


def test_pseudo_labels_alone_teach_the_words_of_raw_text(train, raw):
    assert learns_raw_words(train, raw, {"raw.vector_size": 0})


def test_count_vectors_alone_teach_the_words_of_raw_text(train, raw):
    assert learns_raw_words(train, raw, {"raw.labelled_words": 0})


def test_self_training_ends_with_the_average_of_its_first_and_last_round(train, raw):
    rounds = {}  # each has its own optimizer

    def remember_weights(optimizer, *_):
        weights = [weight for group in optimizer.param_groups for weight in group["params"]]
        rounds[optimizer] = {weight: weight.detach().clone() for weight in weights}

    with register_optimizer_step_post_hook(remember_weights):
        parser = train(raw=raw, settings=BRIEF | {"raw.vector_size": 0})
    first, _, last = rounds.values()
    # The parser has copies of the trained weights, so they are matched by shape.
    final = max(parser.model.network.context.parameters(), key=torch.numel)
    ends = [(first[weight], last[weight]) for weight in first if weight.shape == final.shape]
    assert not any(torch.allclose(start, end, atol=1e-5) for start, end in ends)
    assert any(torch.allclose(final, (start + end) / 2, atol=1e-6) for start, end in ends)


def test_a_warm_start_changes_the_bilstm_more_slowly_than_the_taggers(train, model, parser):
    tuned = train(settings=BRIEF | {"training.start": str(model)})

    def largest_change(prefix):
        # Adam's largest step is about its learning rate, whatever the gradients are.
        return (weights_of(tuned, prefix) - weights_of(parser, prefix)).abs().max()

    assert 0 < largest_change("context.") < largest_change("taggers.") / 3


def test_only_the_starters_words_fade(train, model, monkeypatch):
    monkeypatch.setattr(treeling.model.folder, "STARTER", model)
    unchanging = BRIEF | {"training.steps": 1, "training.learning_rate": 1e-9}
    sizes = []
    for start in ("starter", str(model)):
        parser = train(settings=unchanging | {"training.start": start})
        sizes.append(spelling_rows(parser, lambda feature: feature.startswith("word ")).norm())
    assert 0 < sizes[0] < sizes[1] / 2


def test_the_scale_and_offset_of_the_encoders_vectors_do_not_matter(train, encoder, tmp_path):
    stretched = shutil.copytree(encoder, tmp_path / "stretched")
    transformer = AutoModelForMaskedLM.from_pretrained(encoder)
    last_norm = transformer.base_model.encoder.layer[-1].output.LayerNorm
    last_norm.weight.data *= 8
    last_norm.bias.data += 16
    transformer.save_pretrained(stretched)
    settings = BRIEF | {"encoder.depths": [1.0], "encoder.int8": False}
    ours, theirs = (
        weights_of(train(encoder=each, settings=settings), "context.")
        for each in (encoder, stretched)
    )
    assert (ours - theirs).abs().mean() == pytest.approx(0, abs=2e-5)
