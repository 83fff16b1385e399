"""Every function against the list of all trees."""

import itertools

import numpy as np
import pytest
import torch

from decode.oracles import (
    all_trees,
    enumerated_log_probs,
    enumerated_posterior,
    is_tree,
    tree_scores,
)
from treeling import decode


def with_mask(value, share):
    return lambda rng, shape: np.where(rng.random(shape) < share, value, rng.normal(size=shape))


KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "ties": lambda rng, shape: rng.integers(0, 2, shape),
    "forbidden": with_mask(-np.inf, 0.45),
    "forbidden ties": lambda rng, shape: rng.choice([-np.inf, 0, 1], shape),
    "masked": with_mask(-1e9, 0.4),
    "masked ROOT": lambda rng, shape: rng.normal(size=shape) - 1e9 * np.eye(1, shape[1]),
    "±50": lambda rng, shape: rng.uniform(-50, 50, shape),
    "±1000": lambda rng, shape: rng.uniform(-1000, 1000, shape),
    "levels": lambda rng, shape: rng.choice([0, -45, -85, -350, -700], shape) + rng.random(shape),
    "offset": lambda rng, shape: rng.normal(size=shape) + 1e4 * rng.normal(size=(shape[0], 1)),
}

pytestmark = [
    pytest.mark.parametrize("kind", KINDS),
    pytest.mark.parametrize("dtype", [np.float32, np.float64]),
    pytest.mark.parametrize("single_root", [True, False]),
    pytest.mark.parametrize("projective", [True, False]),
]


def cases(kind, dtype, repeats=15, seed=0):
    rng = np.random.default_rng(seed)
    for words, _ in itertools.product(range(1, 7), range(repeats)):
        scores = KINDS[kind](rng, (words + 1, words + 1)).astype(dtype)
        scores[0] = np.nan
        np.fill_diagonal(scores, np.nan)
        yield scores


def test_the_tree_is_a_best_one(kind, dtype, projective, single_root):
    decoder = decode.eisner if projective else decode.mst
    for scores in cases(kind, dtype):
        best = tree_scores(scores, all_trees(len(scores) - 1, projective, single_root)).max()
        if best == -np.inf:
            with pytest.raises(ValueError, match="no tree is possible"):
                decoder(scores, single_root=single_root)
            continue
        heads = decoder(scores, single_root=single_root)
        assert heads[0] == -1
        assert is_tree(heads[1:], projective, single_root)
        assert tree_scores(scores, heads[1:]) == pytest.approx(best, rel=0, abs=1e-5)


def test_the_posterior_is_the_sum_over_trees(kind, dtype, projective, single_root):
    options = {"projective": projective, "single_root": single_root}
    # Sums that include -1e9 are rounded by 1e-7 even in float64, in the oracle too.
    tolerance = 5e-6 if dtype == np.float32 or kind.startswith("masked") else 1e-10
    for scores in cases(kind, dtype):
        expected = enumerated_posterior(scores, **options)
        if expected is None:
            for function in (decode.marginals, decode.log_partition):
                with pytest.raises(ValueError, match="no tree is possible"):
                    function(scores, **options)
            continue
        marginals = decode.marginals(scores, **options)
        np.testing.assert_allclose(marginals, expected[0], rtol=0, atol=tolerance)
        assert 0 <= marginals.min() <= marginals.max() <= 1
        assert not marginals[~np.isfinite(scores)].any()
        assert decode.log_partition(scores, **options) == pytest.approx(
            expected[1], rel=4 * float(np.finfo(dtype).eps), abs=tolerance
        )


def test_the_k_best_are_the_first_of_all_trees(kind, dtype, projective, single_root):
    for scores in cases(kind, dtype, repeats=2):
        trees = all_trees(len(scores) - 1, projective, single_root)
        expected = np.sort(np.append(tree_scores(scores, trees), [-np.inf] * 40))[::-1][:40]
        if expected[0] == -np.inf:
            with pytest.raises(ValueError, match="no tree is possible"):
                decode.kbest(scores, 40, None, projective, single_root)
            continue
        heads, totals = decode.kbest(scores, 40, None, projective, single_root)
        np.testing.assert_allclose(totals, expected, rtol=4 * np.finfo(dtype).eps, atol=1e-12)
        found = heads[expected > -np.inf, 1:]
        assert (heads[len(found) :] == -1).all()
        assert len(np.unique(found, axis=0)) == len(found)
        assert all(is_tree(tree, projective, single_root) for tree in found.tolist())
        np.testing.assert_allclose(tree_scores(scores, found), expected[: len(found)], 0, 1e-5)


def test_values_and_gradients_are_sums_over_trees(kind, dtype, projective, single_root):
    options, rng = (None, projective, single_root), np.random.default_rng(0)
    tolerance = 3e-5 if dtype == np.float32 or kind.startswith("masked") else 1e-9
    for array in cases(kind, dtype, repeats=1, seed=1):
        other = np.where(np.isfinite(array), array, 0) + rng.normal(size=array.shape).astype(dtype)
        given = [torch.tensor(scores, requires_grad=True) for scores in (array, other)]
        exact = [scores.detach().double().requires_grad_() for scores in given]
        p, q = (enumerated_log_probs(scores, *options[1:]) for scores in exact)
        if p is None:
            with pytest.raises(ValueError, match="no tree is possible"):
                decode.entropy(array, *options)
            continue
        trees, possible = all_trees(len(array) - 1, *options[1:]), p > -np.inf
        trees, p, q = trees[possible.numpy()], p[possible], q[possible]
        tree = trees[rng.choice(len(trees), p=p.detach().exp().numpy())]
        partial = np.where(rng.random(len(tree)) < 0.5, -1, tree)
        agrees = ((trees == partial) | (partial < 0)).all(1)
        weights = rng.normal(size=array.shape)
        pairs = [
            (lambda s, _: decode.entropy(s, *options), -(p.exp() * p).sum()),
            (lambda s, t: decode.kl(s, t, *options), (p.exp() * (p - q)).sum()),
            (
                lambda s, _, h=tree: decode.log_prob(s, [-1, *h], *options),
                p[(trees == tree).all(1)][0],
            ),
            (lambda s, _, h=partial: decode.log_prob(s, [0, *h], *options), p[agrees].logsumexp(0)),
            (
                lambda s, _, w=weights: (
                    decode.marginals(torch.as_tensor(s), *options) * torch.tensor(w)
                ).sum(),
                p.exp() @ torch.tensor(tree_scores(weights, trees)),
            ),
        ]
        for function, expected in pairs:
            value = function(*given)
            for result in (value.item(), float(function(array, other))):
                assert result == pytest.approx(expected.item(), rel=tolerance, abs=tolerance)
            ours = torch.autograd.grad(value, given, materialize_grads=True)
            theirs = torch.autograd.grad(expected, exact, retain_graph=True, materialize_grads=True)
            np.testing.assert_allclose(np.stack(ours), np.stack(theirs), tolerance, tolerance)
