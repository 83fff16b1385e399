"""Labelled scores against the list of all labelled trees."""

import itertools

import numpy as np
import pytest
import torch

from decode.oracles import all_trees, chi_square_deviation
from treeling.decode import labelled

pytestmark = pytest.mark.parametrize("kind", list(itertools.product([True, False], repeat=2)))
WORDS = np.arange(1, 4)


def padded_scores(seed):
    """One sentence of three words and two labels, with NaN as padding and some arcs forbidden."""
    scores = np.random.default_rng(seed).normal(size=(1, 5, 5, 2))
    scores[0, 4] = scores[0, :, 4] = np.nan
    scores[0, 1, 3] = scores[0, 2, 1, 0] = -np.inf
    return scores


def enumerated(scores, kind):
    """The heads, labels and log-probabilities of the possible trees."""
    pairs = itertools.product(all_trees(3, *kind), itertools.product(range(2), repeat=3))
    heads, labels = np.array(list(pairs)).swapaxes(0, 1)
    totals = scores[0, WORDS, heads, labels].sum(1)
    possible = totals > -np.inf
    return heads[possible], labels[possible], totals[possible] - np.logaddexp.reduce(totals)


@pytest.mark.parametrize("wrap", [np.asarray, torch.tensor])
def test_values_are_sums_over_labelled_trees(kind, wrap):
    heads, labels, p = enumerated(padded_scores(0), kind)
    q = enumerated(padded_scores(1), kind)[2]
    scores, options = wrap(padded_scores(0)), ([3], *kind)
    marginals = np.zeros(scores.shape)
    np.add.at(marginals[0], (WORDS, heads, labels), np.exp(p)[:, None])
    np.testing.assert_allclose(labelled.marginals(scores, *options), marginals, atol=1e-12)
    np.testing.assert_allclose(labelled.entropy(scores, *options), -np.exp(p) @ p)
    other = wrap(padded_scores(1))
    np.testing.assert_allclose(labelled.kl(scores, other, *options), np.exp(p) @ (p - q))
    other[0, 2, 0, 1] = -np.inf
    assert labelled.kl(scores, other, *options) == np.inf
    agrees = (heads[:, 1] == 0) & (labels[:, 0] == 1)
    log_prob = labelled.log_prob(scores, [[-1, -1, 0, -1, 9]], [[9, 1, -1, -1, 9]], *options)
    np.testing.assert_allclose(log_prob, np.logaddexp.reduce(p[agrees]))
    best = (labelled.eisner if kind[0] else labelled.mst)(scores, [3], kind[1])
    for ours, all_of_them in zip(best, (heads, labels), strict=True):
        assert type(ours) is type(scores)
        assert ours.tolist() == [[-1, *all_of_them[p.argmax()], -1]]


def test_samples_pass_a_chi_square_test(kind):
    heads, labels, p = enumerated(padded_scores(0), kind)
    samples = np.dstack(
        [part[0, :, 1:4] for part in labelled.sample(padded_scores(0), 5000, [3], *kind, seed=0)]
    )
    counts = (samples[:, None] == np.dstack([heads, labels])).all((2, 3)).sum(0)
    assert counts.sum() == 5000
    assert chi_square_deviation(counts, np.exp(p)) < 3.5


def test_the_seed_of_torch_repeats_the_samples_of_a_tensor(kind):
    def draw():
        torch.manual_seed(0)
        return torch.stack(labelled.sample(torch.tensor(padded_scores(0)), 20, [3], *kind))

    assert torch.equal(draw(), draw())


@pytest.mark.parametrize(("label", "message"), [(0, "word 2 has the score -inf"), (2, "0 to 1")])
def test_an_impossible_label_is_refused(kind, label, message):
    with pytest.raises(ValueError, match=message):
        labelled.log_prob(padded_scores(0), [[0, 0, 1, 2, 0]], [[0, 0, label, 0, 0]], [3], *kind)


def test_gradcheck_passes_despite_padding_and_forbidden_arcs(kind):
    def everything(p, q):
        log_prob = labelled.log_prob(p, [[-1, 2, 0, -1, -1]], [[-1, 1, 0, 1, -1]], [3], *kind)
        return log_prob, labelled.entropy(p, [3], *kind), labelled.kl(p, q, [3], *kind)

    inputs = [torch.tensor(padded_scores(seed), requires_grad=True) for seed in (0, 1)]
    assert torch.autograd.gradcheck(everything, inputs, fast_mode=True)
