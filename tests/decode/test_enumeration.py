"""Every function against the list of all trees."""

import itertools

import numpy as np
import pytest

from decode.oracles import all_trees, enumerated_posterior, is_tree, tree_scores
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


def cases(kind, dtype):
    rng = np.random.default_rng(0)
    for words, _ in itertools.product(range(1, 7), range(15)):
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
