"""Sentences too long to enumerate: other libraries, and identities."""

import math

import numpy as np
import pytest
import torch
import torch_struct
from ufal.chu_liu_edmonds import chu_liu_edmonds

from decode.oracles import is_tree, random_projective_tree, tree_scores
from treeling import decode

both_types = pytest.mark.parametrize("dtype", [np.float32, np.float64])
both_roots = pytest.mark.parametrize("single_root", [True, False])
both_families = pytest.mark.parametrize("projective", [True, False])


@both_types
@both_roots
def test_mst_matches_ufal(dtype, single_root):
    rng = np.random.default_rng(0)
    for words in [*range(7, 70), 150, 400]:
        noise = rng.normal(size=(words + 1, words + 1))
        # Symmetric scores make many nested cycles; a strong ROOT makes many would-be roots.
        for scores in (noise, noise.round(), noise + noise.T, noise + 3 * np.eye(1, words + 1)):
            scores = scores.astype(dtype)
            penalised = scores.astype(np.float64) - 1000 * single_root * np.eye(1, words + 1)
            expected = chu_liu_edmonds(penalised)[0][1:]
            heads = decode.mst(scores, single_root=single_root)[1:]
            assert is_tree(heads, False, single_root)
            assert tree_scores(scores, heads) == pytest.approx(tree_scores(scores, expected))


@both_types
@both_roots
@pytest.mark.parametrize(("words", "spread"), [(9, 1), (16, 30), (23, 4), (20, 300)])
@pytest.mark.filterwarnings("ignore:.*arg_constraints")
def test_the_chart_matches_torch_struct(dtype, single_root, words, spread):
    scores = np.random.default_rng(words).normal(0, spread, (200 // words, words + 1, words + 1))
    scores = scores.astype(dtype)
    potentials = torch.tensor(scores[:, 1:, 1:], dtype=torch.float64).mT.contiguous()
    potentials.diagonal(dim1=1, dim2=2)[:] = torch.tensor(scores[:, 1:, 0])
    peer = torch_struct.DependencyCRF(potentials.requires_grad_(), multiroot=not single_root)

    def as_ours(parts):
        arcs = np.zeros(scores.shape)
        arcs[:, 1:, 1:] = parts.detach().mT * (1 - torch.eye(words))
        arcs[:, 1:, 0] = parts.detach().diagonal(dim1=1, dim2=2)
        return arcs

    heads = decode.eisner(scores, single_root=single_root)
    np.testing.assert_array_equal(heads[:, 1:], as_ours(peer.argmax).argmax(-1)[:, 1:])
    marginals = decode.marginals(scores, single_root=single_root)
    tolerance = 1e-5 if dtype == np.float32 else 1e-9
    np.testing.assert_allclose(marginals, as_ours(peer.marginals), atol=tolerance)
    total = decode.log_partition(scores, single_root=single_root)
    np.testing.assert_allclose(total, peer.partition.detach(), rtol=tolerance)


@both_roots
@pytest.mark.parametrize("spread", [1, 15, 1000])
def test_long_sentences_share_a_chart_without_changing(single_root, spread):
    scores = np.random.default_rng(0).normal(0, spread, (5, 71, 71)).astype(np.float32)
    batch = decode.marginals(scores, single_root=single_root)
    np.testing.assert_array_equal(
        batch, [decode.marginals(s, None, True, single_root) for s in scores]
    )
    exact = decode.marginals(scores.astype(np.float64), single_root=single_root)
    np.testing.assert_allclose(batch, exact, atol=1e-5)


@both_families
@both_roots
@pytest.mark.parametrize("spread", [1, 4, 12, 40])
def test_float32_agrees_with_float64_in_every_way_of_computing(projective, single_root, spread):
    rng, lengths = np.random.default_rng(spread), [9, 20, 21, 24, 31, 43, 43, 46, 57, 90]
    scores, direction = rng.normal(size=(2, 10, 91, 91))
    scores = (spread * (scores + scores.swapaxes(1, 2)) / 2).astype(np.float32)
    scores[::2][rng.random((5, 91, 91)) < 0.2] = -np.inf
    options, results = (lengths, projective, single_root), []
    for dtype in (torch.float32, torch.float64):
        tensor = torch.tensor(scores, dtype=dtype, requires_grad=True)
        marginals = decode.marginals(tensor, *options)
        marginals.backward(torch.tensor(direction, dtype=dtype))
        total = decode.log_partition(tensor.detach(), *options)
        # Without a gradient the outside pass is left out, where that is proven to change nothing.
        torch.testing.assert_close(total, decode.log_partition(tensor, *options))
        results.append((marginals.double(), tensor.grad.double(), total.double()))
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-6)


@both_roots
@pytest.mark.parametrize("words", [20, 21, 23, 24, 60])
def test_the_matrix_tree_theorem_matches_a_determinant(single_root, words):
    scores = torch.randn(words + 1, words + 1, dtype=torch.float64, generator=torch.manual_seed(0))
    weights = scores.requires_grad_().exp()
    root, arcs = weights[1:, 0], weights[1:, 1:] * (1 - torch.eye(words))
    laplacian = arcs.sum(1).diag() - arcs
    if single_root:
        total = torch.cat([root[:, None], laplacian[:, 1:]], 1).logdet()
    else:
        total = (laplacian + root.diag()).logdet()
    options = {"projective": False, "single_root": single_root}
    torch.testing.assert_close(decode.log_partition(scores, **options), total)
    (gradient,) = torch.autograd.grad(total, scores)
    torch.testing.assert_close(decode.marginals(scores, **options), gradient, rtol=0, atol=1e-12)


@both_types
@pytest.mark.parametrize("words", [1, 40, 300])
def test_equal_scores_count_the_trees(dtype, words):
    counts = {
        (False, True): words ** (words - 1),
        (False, False): (words + 1) ** (words - 1),
        (True, True): math.comb(3 * words - 2, words - 1) // words,
        (True, False): math.comb(3 * words, words) // (2 * words + 1),
    }
    for options, count in counts.items():
        total = decode.log_partition(np.zeros((words + 1, words + 1), dtype), None, *options)
        assert total == pytest.approx(math.log(count), rel=4 * float(np.finfo(dtype).eps))


@both_types
@both_families
def test_marginals_sum_to_one_at_500_words(dtype, projective):
    scores = np.random.default_rng(0).uniform(-50, 50, (501, 501)).astype(dtype)
    marginals = decode.marginals(scores, projective=projective).astype(np.float64)
    np.testing.assert_allclose(marginals[1:].sum(1), 1, atol=1e-6)
    assert marginals[:, 0].sum() == pytest.approx(1, abs=1e-6)


@both_families
@both_roots
@pytest.mark.parametrize("spread", [3, 50, 1000])
def test_marginals_are_the_gradient_at_any_spread(projective, single_root, spread):
    rng = np.random.default_rng(spread)
    scores = rng.uniform(-spread, spread, (121, 121))
    scores += scores.T  # pairs that choose each other are the hard case for a determinant
    step = 1e-4 * rng.normal(size=scores.shape)
    above, below = decode.log_partition(
        [scores + step, scores - step], None, projective, single_root
    )
    marginals = decode.marginals(scores, None, projective, single_root)
    assert (marginals * step).sum() == pytest.approx((above - below) / 2, abs=1e-9)


@pytest.mark.parametrize("decoder", [decode.mst, decode.eisner])
def test_a_planted_tree_of_2000_words_is_found(decoder):
    rng = np.random.default_rng(0)
    heads = random_projective_tree(rng, 2000)
    scores = rng.random((2001, 2001), np.float32)
    scores[np.arange(1, 2001), heads] += 2
    np.testing.assert_array_equal(decoder(scores)[1:], heads)


@both_types
@both_families
def test_the_lowest_float_works_as_a_mask(dtype, projective):
    rng = np.random.default_rng(0)
    scores, masked = rng.normal(size=(31, 31)).astype(dtype), rng.random((31, 31)) < 0.5
    lowest = np.where(masked, np.finfo(dtype).min, scores)
    forbidden = np.where(masked, -np.inf, scores)
    decoder = decode.eisner if projective else decode.mst
    np.testing.assert_array_equal(decoder(lowest), decoder(forbidden))
    marginals = decode.marginals(np.stack([lowest, forbidden]), projective=projective)
    np.testing.assert_allclose(*marginals, atol=1e-6)


@both_roots
@pytest.mark.parametrize("decoder", [decode.mst, decode.eisner])
def test_an_unavoidable_mask_does_not_round_float32_scores_away(decoder, single_root):
    rng, shape = np.random.default_rng(0), (2000, 9, 9)
    scores = np.where(rng.random(shape) < 0.7, -1e9, rng.normal(size=shape)).astype(np.float32)
    narrow, wide = (decoder(s, None, single_root)[:, 1:] for s in (scores, scores.astype(float)))
    np.testing.assert_allclose(
        list(map(tree_scores, scores, narrow)),
        list(map(tree_scores, scores, wide)),
        rtol=0,
        atol=1e-5,
    )


@both_families
@both_roots
@pytest.mark.parametrize(("words", "spread"), [(37, 1), (37, 40), (70, 1000), (402, 2)])
def test_the_entropy_has_the_gradient_of_its_differences(projective, single_root, words, spread):
    rng, options = np.random.default_rng(words), (None, projective, single_root)
    scores = rng.normal(0, spread, (words + 1, words + 1))
    scores, step = scores + scores.T, 1e-4 * rng.normal(size=scores.shape)
    above, below = decode.entropy([scores + step, scores - step], *options)
    tensor = torch.tensor(scores, requires_grad=True)
    decode.entropy(tensor, *options).backward()
    assert (tensor.grad.numpy() * step).sum() == pytest.approx((above - below) / 2, abs=1e-8)


def test_a_sentence_whose_scale_is_measured_has_the_right_marginals():
    words = 710
    marginals = decode.marginals(np.zeros((words + 1, words + 1)))
    # The root's dependents on each side form a forest.
    forests = [math.comb(3 * count, count) // (2 * count + 1) for count in range(words)]
    counts = [left * right for left, right in zip(forests, forests[::-1], strict=True)]
    total = sum(counts)
    np.testing.assert_allclose(marginals[1:, 0], [count / total for count in counts], atol=1e-10)
    np.testing.assert_allclose(marginals[1:].sum(1), 1, atol=1e-10)
