"""Gradients by torch's own checks, and under its compiler and transforms."""

import itertools

import pytest
import torch

from treeling import decode

HEADS = torch.tensor([[-1, 2, 0, 2, 3], [-1, -1, 0, -1, -1], [-1] * 5])
LENGTHS = [4, 3, 0]
FUNCTIONS = {
    "log_partition": decode.log_partition,
    "marginals": decode.marginals,
    "entropy": decode.entropy,
    "log_prob": lambda scores, *options: decode.log_prob(scores, HEADS, *options),
    "log_prob of several": lambda scores, lengths, *kind: decode.log_prob(
        scores, torch.stack([HEADS, HEADS], 1), torch.tensor(lengths), *kind
    ),
    "kl": lambda scores, *options: decode.kl(scores, scores.mT * 0.5, *options),
    "kbest": lambda scores, *options: decode.kbest(scores, 3, *options)[1][:2],
}
every_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
every_kind = pytest.mark.parametrize("kind", list(itertools.product([True, False], repeat=2)))


@pytest.fixture
def scores():
    generator = torch.Generator().manual_seed(0)
    return torch.randn(3, 5, 5, dtype=torch.float64, generator=generator).requires_grad_()


def loss_of(function):
    return lambda scores: function(scores, LENGTHS).square().sum()


@every_function
@every_kind
def test_gradcheck_passes(function, kind, scores):
    assert torch.autograd.gradcheck(lambda s: function(s, LENGTHS, *kind), scores, fast_mode=True)


@every_function
def test_a_result_may_be_changed_in_place(function, scores):
    (expected,) = torch.autograd.grad(function(scores, LENGTHS).sum() / 2, scores)
    result = function(scores, LENGTHS)
    result /= 2
    torch.testing.assert_close(torch.autograd.grad(result.sum(), scores)[0], expected)


@every_kind
def test_the_log_partition_has_a_second_derivative(kind, scores):
    assert torch.autograd.gradgradcheck(
        lambda s: decode.log_partition(s[0], None, *kind), scores, fast_mode=True
    )


@pytest.mark.parametrize("name", ["marginals", "entropy", "log_prob", "kl"])
def test_a_missing_derivative_raises(name, scores):
    (gradient,) = torch.autograd.grad(
        FUNCTIONS[name](scores, LENGTHS).sum(), scores, create_graph=True
    )
    with pytest.raises(NotImplementedError, match="not implemented"):
        (gradient.square().sum() + scores.sum()).backward()


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
@pytest.mark.parametrize("function", [decode.marginals, decode.entropy])
def test_forward_mode_raises(function, scores):
    with torch.autograd.forward_ad.dual_level(), pytest.raises(NotImplementedError):
        function(torch.autograd.forward_ad.make_dual(scores.detach(), torch.ones_like(scores)))


@every_function
def test_torch_func_gives_the_same_gradient(function, scores):
    loss = loss_of(function)
    torch.testing.assert_close(
        torch.func.grad(loss)(scores), torch.autograd.grad(loss(scores), scores)[0]
    )


@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_gradients_can_be_mapped_over_sentences(scores):
    (expected,) = torch.autograd.grad(decode.entropy(scores).sum(), scores)
    torch.testing.assert_close(torch.vmap(torch.func.grad(decode.entropy))(scores), expected)


def test_everything_compiles_to_one_graph(scores):
    def everything(scores):
        loss = sum(loss_of(function)(scores) for function in FUNCTIONS.values())
        return loss, decode.mst(scores), decode.sample(scores, 2, LENGTHS, seed=0)

    results = torch.compile(everything, fullgraph=True, backend="aot_eager")(scores)
    expected = everything(scores)
    torch.testing.assert_close(results, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, scores) for loss, *_ in (results, expected))
    )


def test_labelled_scores_work_under_the_compiler_and_transforms(scores):
    labelled, lengths = decode.labelled, torch.tensor(LENGTHS)

    def loss(scores):
        heads, labels = labelled.mst(scores, lengths)
        log_prob = labelled.log_prob(scores, heads, labels, lengths, False)
        return (log_prob + labelled.kl(scores, scores * 2, lengths)).sum()

    scores = torch.stack([scores, scores.mT], -1).detach().requires_grad_()
    expected = torch.autograd.grad(loss(scores), scores)[0]
    torch.testing.assert_close(torch.func.grad(loss)(scores), expected)
    compiled = torch.compile(loss, fullgraph=True, backend="eager")
    torch.testing.assert_close(torch.autograd.grad(compiled(scores), scores)[0], expected)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
@every_function
def test_narrow_floats_get_a_gradient_and_padding_none(function, dtype, scores):
    narrow = scores.detach().to(dtype)
    narrow[1, 4] = narrow[1, :, 4] = torch.nan
    pair = narrow.requires_grad_(), narrow.detach().double().requires_grad_()
    ours, exact = (torch.autograd.grad(loss_of(function)(s), s)[0] for s in pair)
    torch.testing.assert_close(ours, exact.to(dtype), atol=0.05, rtol=0.05)
    assert not ours[1, 4].any()
