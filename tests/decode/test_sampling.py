"""Samples against the distribution that they should have."""

import itertools

import numpy as np
import pytest
import torch

from decode.oracles import all_trees, chi_square_deviation, is_tree, tree_scores
from treeling import decode, threads

every_kind = pytest.mark.parametrize("kind", list(itertools.product([True, False], repeat=2)))


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def with_cycles(lead):
    """Two groups of words that would each rather form a cycle, and that hold a random walk."""
    scores = noise(6, 6)
    scores[[1, 2, 3, 4, 5], [2, 1, 4, 5, 3]] += lead
    return scores


CASES = {
    "noise": noise(6, 6),
    "ties": np.zeros((5, 5)),
    "forbidden": np.where(noise(7, 7).T > 0.3, -np.inf, noise(7, 7)),
    "cycles that hold some walks": with_cycles(4),
    "cycles that hold all walks": with_cycles(60),
    "beyond the range of floats": with_cycles(2000),
    "masked ROOT": noise(5, 5) - 1e9 * np.eye(1, 5),
}


@every_kind
@pytest.mark.parametrize("scores", CASES.values(), ids=CASES)
def test_samples_pass_a_chi_square_test(kind, scores):
    trees = all_trees(len(scores) - 1, *kind)
    totals = tree_scores(scores, trees)
    probabilities = np.exp(totals - totals.max())
    digits = len(scores) ** np.arange(len(scores) - 1)
    samples = decode.sample(scores, 10_000, None, *kind, seed=0)[:, 1:]
    counts = np.bincount(samples @ digits, minlength=digits[-1] * len(scores))[trees @ digits]
    assert counts[totals > -np.inf].sum() == len(samples)
    assert chi_square_deviation(counts, probabilities / probabilities.sum()) < 3.5


def test_the_chi_square_test_sees_a_small_bias():
    probabilities = np.full(100, 0.01)
    counts = np.random.default_rng(0).multinomial(
        10_000, probabilities * np.resize([0.85, 1.15], 100)
    )
    assert chi_square_deviation(counts, probabilities) > 3.5


@every_kind
@pytest.mark.parametrize("spread", [1, 30])
def test_long_samples_have_the_marginals(kind, spread):
    scores = spread * (noise(31, 31) + noise(31, 31).T)
    samples = decode.sample(scores, 400, None, *kind, seed=1)
    assert all(is_tree(heads, *kind) for heads in samples[:20, 1:].tolist())
    shares = (samples[..., None] == np.arange(31)).mean(0)
    np.testing.assert_allclose(shares, decode.marginals(scores, None, *kind), atol=0.1)


@every_kind
def test_the_seed_alone_decides_on_any_threads(kind):
    scores, lengths = np.broadcast_to(noise(13, 13), (60, 13, 13)), [12, 12, 0, 7] * 15
    threads.set_count(1)
    samples = decode.sample(scores, 20, lengths, *kind, seed=5)
    threads.set_count(3)
    again = decode.sample(torch.tensor(scores), 20, lengths, *kind, seed=5)
    threads.set_count(None)
    np.testing.assert_array_equal(samples, again)
    assert (samples[2] == -1).all()
    assert (samples[3, :, 8:] == -1).all()
    others = decode.sample(scores, 20, lengths, *kind, seed=6)
    assert len(np.unique([*samples[:2], *others[:2]], axis=0)) == 4


def test_without_a_seed_torch_gives_one():
    scores = torch.zeros(9, 9)
    torch.manual_seed(0)
    first, second = decode.sample(scores, 5), decode.sample(scores, 5)
    torch.manual_seed(0)
    assert decode.sample(scores, 5).equal(first)
    assert not first.equal(second)


@pytest.mark.parametrize("function", [decode.sample, decode.kbest])
def test_counts_are_checked(function):
    for count in (-1, 1.5, None):
        with pytest.raises(ValueError, match="must be an integer"):
            function(np.zeros((3, 3)), count)
    with pytest.raises((ValueError, MemoryError)):
        function(np.zeros((3, 3)), 10**18)
    assert np.shape(function(np.zeros((2, 3, 3)), 0)[0])[-2:] == (0, 3)
