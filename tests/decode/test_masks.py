"""Large finite masks and offsets, which must not round the other scores away."""

import itertools

import numpy as np
import pytest
import torch

from treeling import decode

pytestmark = [
    pytest.mark.parametrize("kind", list(itertools.product([True, False], repeat=2))),
    pytest.mark.parametrize("dtype", [torch.float32, torch.float64]),
]


def noise(dtype):
    return torch.randn(2, 5, 5, dtype=dtype, generator=torch.Generator().manual_seed(0))


def assert_same(function, given, plain):
    """Compare values and gradients on two pairs of scores that mean the same."""
    results = []
    for scores in (given, plain):
        scores = scores.clone().requires_grad_()
        value = function(*scores)
        results.append((value, function(*scores.detach()), *torch.autograd.grad(value, scores)))
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("mask", [-1e4, -1e9, -1e20, None])
@pytest.mark.parametrize("masked", [[0], [1], [0, 1]])
def test_masking_all_heads_of_a_word_alike_changes_nothing(kind, dtype, mask, masked):
    plain = noise(dtype)
    plain[masked, 3:] = 0
    given = plain.clone()
    given[masked, 3:] = mask or torch.finfo(dtype).min
    for function in (
        lambda p, q: decode.kl(p, q, None, *kind),
        lambda p, _: decode.entropy(p, None, *kind),
        lambda p, _: decode.log_prob(p, [-1, 2, 0, 2, 3], None, *kind),
        lambda p, _: decode.log_prob(p, [-1, 2, -1, -1, 3], None, *kind),
        lambda p, _: decode.marginals(p, None, *kind)[3, 2],
    ):
        assert_same(function, given, plain)


def test_q_may_mask_a_best_arc_that_no_tree_of_p_has(kind, dtype):
    plain = noise(dtype)
    plain[0, 2, [0, 3, 4]] = -np.inf  # word 2 must hang from word 1
    plain[0, 1, 2], plain[1, 1, 2] = 5, -np.inf
    given = plain.clone()
    given[1, 1, 2] = -1e9
    assert_same(lambda p, q: decode.kl(p, q, None, *kind), given, plain)


def test_a_labelled_loss_is_not_lost_in_large_scores(kind, dtype):
    scores = torch.stack([*noise(dtype).round()], -1)
    tree = [-1, 2, 0, 2, 3], [-1, 1, 0, 0, 1]
    scores[range(1, 5), tree[0][1:], tree[1][1:]] += 30
    scores[1, 2, 0] = scores[1, 2, 1]
    log_prob = decode.labelled.log_prob(scores + 1e4, *tree, None, *kind)
    assert log_prob.item() == pytest.approx(np.log(1 / 2), abs=1e-5)
