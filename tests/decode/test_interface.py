"""What goes in and what comes back: batches, strides, types, torch, and refusals."""

import functools
import tracemalloc

import numpy as np
import pytest
import torch

from decode.oracles import is_tree
from treeling import decode, threads

FUNCTIONS = {
    "mst": decode.mst,
    "eisner": decode.eisner,
    "marginals": decode.marginals,
    "log_partition": decode.log_partition,
    "matrix-tree marginals": functools.partial(decode.marginals, projective=False),
    "matrix-tree log_partition": functools.partial(decode.log_partition, projective=False),
    "entropy": decode.entropy,
    "matrix-tree entropy": functools.partial(decode.entropy, projective=False),
}
every_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
assert_equal = np.testing.assert_array_equal


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


@every_function
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_sentence_gives_the_same_bits_in_any_batch_on_any_threads(function, dtype):
    rng = np.random.default_rng(0)
    lengths = rng.permutation(np.repeat([0, 1, 2, 5, 7, 8, 12, 19, 30], 15))
    scores = (noise(135, 31, 31) * rng.choice([1, 1, 8, 500, 1e5], (135, 1, 1))).astype(dtype)
    for padded, length in zip(scores, lengths, strict=True):
        padded[length + 1 :] = padded[:, length + 1 :] = np.nan
    scores.flags.writeable = False
    threads.set_count(1)
    batch = function(scores, lengths)
    threads.set_count(3)
    assert_equal(function(scores, lengths), batch)
    threads.set_count(None)
    for padded, length, result in zip(scores, lengths, batch, strict=True):
        alone = function(padded[: length + 1, : length + 1].copy())
        expected = np.full_like(result, -1 if result.dtype == np.int64 else 0)
        expected[(slice(length + 1),) * result.ndim] = alone
        assert_equal(result, expected)
        assert_equal(function(padded, length), expected)


@every_function
def test_any_layout_gives_the_same(function):
    scores = noise(3, 14, 14)
    packed = np.zeros(scores.shape, [("flag", "u1"), ("score", "f8")])
    packed["score"] = scores
    layouts = [
        np.asfortranarray(scores),
        scores.swapaxes(1, 2).copy().swapaxes(1, 2),
        scores[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
        scores.repeat(2, axis=2)[:, :, ::2],
        np.pad(scores, 2)[2:-2, 2:-2, 2:-2],
        np.frombuffer(b"\0" + scores.tobytes(), offset=1).reshape(scores.shape),
        packed["score"],
        scores.astype(scores.dtype.newbyteorder()),
        scores.tolist(),
    ]
    for layout in layouts:
        assert_equal(function(layout), function(scores))
    assert_equal(function(np.broadcast_to(scores[0], scores.shape))[2], function(scores[0]))


@pytest.mark.parametrize("wrap", [np.asarray, np.transpose, torch.from_numpy])
def test_scores_are_not_copied(wrap):
    scores = wrap(noise(500, 500))
    decode.mst(scores[:2, :2])  # the first tensor imports modules
    tracemalloc.start()
    decode.mst(scores, [499])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < scores.nbytes / 10


@every_function
def test_lengths_come_in_many_forms(function):
    scores, lengths = noise(2, 6, 6), np.array([5, 3])
    forms = [[5, 3], (5, 3), lengths.astype("u1"), lengths.repeat(2)[::2], torch.tensor([5, 3])]
    for form in forms:
        assert_equal(function(scores, form), function(scores, lengths))


@every_function
def test_an_empty_batch_gives_an_empty_result(function):
    assert function(np.zeros((0, 4, 4)), []).shape == (0, *function(np.zeros((4, 4))).shape)


def test_a_sentence_without_words_has_the_empty_tree():
    root = np.zeros((1, 1))
    assert decode.mst(root).tolist() == decode.eisner(root).tolist() == [-1]
    assert decode.marginals(root).tolist() == [[0]]
    assert decode.log_partition(root) == 0


@pytest.mark.parametrize(
    ("given", "marginals", "total"),
    [
        (np.float16, np.float16, np.float32),
        (np.float32, np.float32, np.float32),
        (np.int32, np.float64, np.float64),
        (torch.bfloat16, torch.bfloat16, torch.float32),
        (torch.float16, torch.float16, torch.float32),
        (torch.float32, torch.float32, torch.float32),
        (torch.float64, torch.float64, torch.float64),
        (torch.int64, torch.float64, torch.float64),
    ],
)
def test_the_same_kind_comes_back(given, marginals, total):
    exact = (3 * noise(2, 7, 7)).round()
    in_torch = isinstance(given, torch.dtype)
    scores = torch.tensor(exact).to(given) if in_torch else exact.astype(given)
    heads = torch.int64 if in_torch else np.int64
    for name, dtype in [
        ("mst", heads),
        ("eisner", heads),
        ("marginals", marginals),
        ("log_partition", total),
    ]:
        result = FUNCTIONS[name](scores)
        assert (type(result), result.dtype) == (type(scores), dtype)
        np.testing.assert_allclose(result.tolist(), FUNCTIONS[name](exact), atol=0.005)


@every_function
def test_a_masked_score_forbids_its_arc(function):
    scores, mask = noise(2, 7, 7), noise(2, 7, 7) > 0.8
    masked, expected = np.ma.array(scores, mask=mask), function(np.where(mask, -np.inf, scores))
    assert not np.array_equal(function(scores), expected)
    assert_equal(function(masked), expected)
    assert_equal(function(list(masked)), expected)
    with pytest.raises(ValueError, match="a length is masked"):
        function(scores, np.ma.array([6, 6], mask=[True, False]))


@every_function
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_nan_or_infinity_in_any_arc_is_refused(function, value, dtype):
    for head in set(range(20)) - {9}:
        scores = noise(4, 20, 20).astype(dtype)
        scores[2:, 9, head] = value
        with pytest.raises(ValueError, match="sentence 2: a score of word 9 is NaN or"):
            function(scores)


@every_function
@pytest.mark.parametrize(
    ("scores", "lengths", "message"),
    [
        (np.zeros(4), None, "shape"),
        (np.zeros((0, 0)), None, "shape"),
        (np.zeros((3, 4)), None, r"not \[3, 4\]"),
        (np.zeros((2, 3, 4)), None, r"not \[2, 3, 4\]"),
        (np.zeros((1, 1, 3, 3)), None, "shape"),
        (np.zeros((3, 3), complex), None, "real numbers"),
        (None, None, "real numbers"),
        ([[0, 1], [0]], None, "rectangular"),
        (torch.eye(3).to_sparse(), None, "dense"),
        (np.zeros((2, 3, 3)), [2], "1 lengths were given for 2"),
        (np.zeros((2, 3, 3)), [2, 3], "sentence 1: its length is 3"),
        (np.zeros((2, 3, 3)), [-1, 2], "sentence 0: its length is -1"),
        (np.zeros((2, 3, 3)), [1.5, 2], "integer"),
        (np.zeros((2, 3, 3)), np.ones((2, 3), bool), "mask"),
        (np.broadcast_to(0.0, (10**6, 10**6)), None, "more than the limit"),
        (np.array([np.zeros((3, 3)), np.full((3, 3), -np.inf)]), None, "sentence 1: no tree"),
    ],
)
def test_bad_arguments_are_refused(function, scores, lengths, message):
    with pytest.raises(ValueError, match=message):
        function(scores, lengths)


def test_a_result_too_large_for_memory_is_no_panic():
    with pytest.raises(MemoryError):
        decode.marginals(np.broadcast_to(0.0, (10**9, 10**9)), 1)


@pytest.mark.parametrize("projective", [True, False])
def test_scores_beyond_all_precision_are_refused(projective):
    only_root_is_cheap = np.where(np.eye(1, 4), 0, np.full((4, 4), -1e30))
    with pytest.raises(ValueError, match="too far apart"):
        decode.marginals(only_root_is_cheap, projective=projective)


@pytest.mark.parametrize("function", [decode.mst, decode.eisner])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scores_that_overflow_never_give_an_invalid_tree(function, dtype):
    rng, largest, decoded = np.random.default_rng(0), np.finfo(dtype).max, 0
    for scores in rng.choice(np.array([-np.inf, -largest, 0, largest], dtype), (500, 8, 8)):
        try:
            heads = function(scores)[1:]
        except ValueError:
            continue
        decoded += 1
        assert is_tree(heads, function is decode.eisner, True)
        assert np.isfinite(scores[np.arange(1, 8), heads]).all()
    assert decoded > 100
