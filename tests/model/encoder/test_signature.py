"""Signatures must tell encoders apart, and not machines."""

import pytest
import torch
from torch.nn import functional

from treeling.model.encoder.signature import matches_signature
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.transformer import PROBE, TransformerEncoder
from treeling.recipes import load_recipe


class TF32(torch.overrides.TorchFunctionMode):
    """Cuts the factors of matrix products to 10 bits, which is the coarsest that a GPU does."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        n_factors = {functional.linear: 2, functional.scaled_dot_product_attention: 3}
        count = n_factors.get(function, 0)
        cut = [(x.view(torch.int32) & ~0x1FFF).view(torch.float32) for x in arguments[:count]]
        return function(*cut, *arguments[count:], **options or {})


def open_encoder(recipe):
    return TransformerEncoder(EncoderSpec.open(recipe.encoder.name), recipe.encoder, recipe.modules)


def test_rounding_by_a_gpu_passes_and_one_step_of_retraining_does_not():
    words = open_encoder(load_recipe("udify"))  # all of mBERT's layers, where TF32 shows most
    words.layers, words.size = words.layers[-1:], words.size // len(words.layers)
    exact = words.signature()
    with TF32():
        rounded = words.signature()
    assert torch.dist(exact, rounded) > 0.002 * exact.norm()
    assert matches_signature(exact, rounded)

    optimizer = torch.optim.Adam(words.transformer.encoder.layer[-2:].parameters(), 2e-5)
    words([["Той", "спи"]]).words[0, :50].sum().backward()
    optimizer.step()
    assert not matches_signature(words.signature(), exact)


@pytest.fixture
def words(encoder):
    return open_encoder(load_recipe(encoder=encoder))


def test_mixed_precision_does_not_reach_the_signature(words):
    exact = words.signature()
    with torch.autocast("cpu", torch.bfloat16):
        assert not torch.equal(words([PROBE]).words.mean(0), exact)
        assert torch.equal(words.signature(), exact)


def test_the_signature_is_taken_on_the_cpu_and_the_encoder_goes_back(words, monkeypatch):
    exact, weights = words.signature(), words.state_dict()
    on_cpu = {name: tensor.clone() for name, tensor in words.named_buffers()}

    def come_back():
        """The meta device stands in for a GPU. It has no values to copy."""
        words.to_empty(device="cpu").load_state_dict(weights)
        for name, buffer in words.named_buffers():
            buffer.copy_(on_cpu[name])

    monkeypatch.setattr(words.to("meta"), "cpu", come_back)
    assert torch.equal(words.signature(), exact)
    assert words.transformer.device.type == "meta"
