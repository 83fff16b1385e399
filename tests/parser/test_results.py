"""The numbers that come with a parse, and the scores that it is decoded from."""

import pytest
import torch

import tiny
from treeling import corpus
from treeling.corpus.confidence import read_confidence
from treeling.model.decoding import decode_batch

SENTENCES = list(corpus.read(tiny.TEST))


def test_confidence_is_what_misc_has_before_rounding(parser):
    for result in parser.predict(SENTENCES, confidence=True):
        written = read_confidence(result.sentence)
        assert {*result.confidence} == {*written} == {"upos", "heads", "deprels", "feats", "lemmas"}
        for column, numbers in result.confidence.items():
            assert numbers == pytest.approx(written[column], abs=0.0051)
            assert numbers != written[column]


def test_confidence_is_empty_unless_asked_for(parser):
    drafts = parser.drafts(SENTENCES, confidence=True)
    for keep in (False, True):
        assert not any(result.confidence for result in parser.predict(drafts, keep=keep))


@torch.inference_mode()
def test_relations_can_be_scored_at_any_heads(parser):
    network = parser.model.network.eval()
    scores = network.score(parser.featurizer.batch(parser.examples(SENTENCES), network.device))
    decoded = decode_batch(scores)
    heads = decoded.labels["heads"]
    at_root = scores.score_relations(torch.zeros_like(heads))
    is_same = (at_root == decoded.label_logits["deprels"]).all(1)
    assert torch.equal(is_same, heads == 0)
