"""What `log_prob` and `kl` accept and refuse."""

import itertools

import numpy as np
import pytest
import torch

from decode.oracles import all_trees
from treeling import decode

every_kind = pytest.mark.parametrize("kind", list(itertools.product([True, False], repeat=2)))


@every_kind
def test_heads_are_accepted_just_when_some_tree_has_them(kind):
    trees, scores = all_trees(4, *kind), np.zeros((5, 5))
    for heads in itertools.product(range(-1, 5), repeat=4):
        agreeing = ((trees == heads) | (np.array(heads) < 0)).all(1).mean()
        if agreeing:
            log_prob = decode.log_prob(scores, [-1, *heads], None, *kind)
            assert np.exp(log_prob) == pytest.approx(agreeing)
        else:
            with pytest.raises(ValueError, match="sentence 0"):
                decode.log_prob(scores, [-1, *heads], None, *kind)


@pytest.mark.parametrize(
    ("heads", "message"),
    [
        ([-1, 3, 0, 2, 2], "sentence 1: .* projective=False"),
        ([-1, 0, 0, 2, 2], "sentence 1: .* single_root=False"),
        ([-1, 2, 1, 0, 3], "cycle"),
        ([-1, 0, 1, 2, 5], "word 4 has the head 5"),
        ([-1, 0, 1, 2, -100], "word 4 has the head -100"),
        ([-1, 0, 1, 2, 1], "word 4 has the score -inf"),
        ([-1, 0, 1, 2, 3.0], "integers"),
    ],
)
def test_a_refusal_gives_its_cause(heads, message):
    scores = np.zeros((2, 5, 5))
    scores[:, 4, 1] = -np.inf
    with pytest.raises(ValueError, match=message):
        decode.log_prob(scores, [[-1] * 5, heads])


@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (4,), (1, 2, 4), (2, 2, 3)])
def test_a_second_array_of_another_shape_is_refused(shape):
    for function in (decode.log_prob, decode.kl):
        with pytest.raises(ValueError, match="shape"):
            function(np.zeros((2, 4, 4)), np.zeros(shape, int))


@pytest.mark.parametrize("wrap", [np.asarray, torch.tensor])
def test_several_trees_of_each_sentence_are_scored_at_once(wrap):
    scores, lengths = wrap(np.random.default_rng(0).normal(size=(2, 6, 6))), [5, 3]
    heads, totals = decode.kbest(scores, 6, lengths)
    expected = totals - decode.log_partition(scores, lengths)[:, None]
    np.testing.assert_allclose(decode.log_prob(scores, heads, lengths), expected)
    np.testing.assert_allclose(decode.log_prob(scores[0], heads[0]), expected[0])


def test_a_refusal_among_several_trees_names_the_sentence():
    heads = np.full((2, 3, 3), -1)
    heads[1, 2] = [-1, 2, 1]
    with pytest.raises(ValueError, match=r"sentence 1: .* cycle"):
        decode.log_prob(np.zeros((2, 3, 3)), heads)


def test_a_masked_head_is_unknown_and_padding_is_ignored():
    heads = np.ma.array([7, 0, 2, 99], mask=[False, False, True, False])
    assert decode.log_prob(np.zeros((4, 4)), heads, 2) == pytest.approx(np.log(1 / 2))


@every_kind
def test_kl_is_infinite_just_when_q_forbids_a_tree_of_p(kind):
    p, q = np.zeros((2, 4, 4)), np.zeros((2, 4, 4))
    q[:, 1, 2] = -np.inf
    p[0, 1, 2] = -5000  # its marginal underflows
    p[1, 2, [0, 3]] = -np.inf  # word 2 must hang from word 1, so no tree has the arc
    p, q = torch.tensor(p, requires_grad=True), torch.tensor(q, requires_grad=True)
    divergences = decode.kl(p, q, None, *kind)
    assert divergences.isinf().tolist() == [True, False]
    for gradient in torch.autograd.grad(divergences.sum(), (p, q)):
        assert gradient.isfinite().all()
        assert not gradient[0].any()
