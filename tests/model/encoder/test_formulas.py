"""Each variant against the paper's formulas, written out for one layer and one sentence."""

import pytest
import torch
from torch.nn.functional import gelu, layer_norm

from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.transformer import TransformerEncoder
from treeling.recipes import load_recipe

VARIANTS = {
    "task-adapter": [],
    "madx-va": ["original"],
    "madx-tl": ["latin"],
    "dual-script": ["dual"],
    "adapterfusion": ["original", "latin"],
    "scriptmix": ["original", "latin"],
    "unipelt-va": ["original"],
    "unipelt-tl": ["latin"],
    "unipelt-dual-script": ["dual"],
    "unipeltfusion": ["original", "latin"],
    "unipeltfusion-plus": ["original", "latin"],
}
WORDS = ["Коткѫта", "спи", "."]


class Formulas:
    """The first layer, from the weights alone. Tensors are [piece, size]."""

    def __init__(self, encoder, language, is_plus, is_unipelt):
        self.weights = dict(encoder.transformer.named_parameters())
        self.language, self.is_plus, self.is_unipelt = language, is_plus, is_unipelt
        self.stacked = [*language, "task"] if len(language) < 2 else ["task"]

    def linear(self, name, x, layer="encoder.layer.0."):
        return x @ self.weights[f"{layer}{name}.weight"].T + self.weights.get(
            f"{layer}{name}.bias", 0
        )

    def norm(self, name, x):
        parts = (self.weights[f"encoder.layer.0.{name}.LayerNorm.{p}"] for p in ("weight", "bias"))
        return layer_norm(x, x.shape[-1:], *parts, eps=1e-12)

    def gate(self, name, x):
        return self.linear(name, x).sigmoid().mean() if self.is_unipelt else 1

    def fuse(self, name, query, candidates, by_sequence=False):
        if self.is_plus:
            scores = self.linear(f"{name}.gate", torch.cat(candidates, -1))
        else:
            pool = (lambda x: x.mean(0, keepdim=True)) if by_sequence else (lambda x: x)
            asked = self.linear(f"{name}.query", pool(query))
            keys = [self.linear(f"{name}.key", pool(u)) for u in candidates]
            scores = torch.stack([(asked * key).sum(-1) for key in keys], -1)
        a = scores.softmax(-1)
        return sum(a[:, [i]] * self.linear(f"{name}.value", u) for i, u in enumerate(candidates))

    def invertible(self, x):
        def subnet(part, half):
            name = f"invertible_adapters.{self.language[0]}.{part}"
            return self.linear(f"{name}.2", self.linear(f"{name}.0", half, "").relu(), "")

        if not self.language:
            return x
        x1, x2 = x.chunk(2, -1)
        y1 = x1 + subnet("F", x2)
        return torch.cat([y1, x2 + subnet("G", y1)], -1)

    def project(self, part, x):
        def lora(module):
            name = f"attention.self.{part}.loras.{module}"
            a, b = (self.weights[f"encoder.layer.0.{name}.lora_{m}"] for m in "AB")
            return self.gate(f"{name}.gate", x) * x @ (b @ a).T

        y = self.linear(f"attention.self.{part}", x)
        if not self.is_unipelt:
            return y
        if len(self.language) == 2:
            y = self.fuse(f"attention.self.fusions.{part}", y, [y + lora(m) for m in self.language])
        return y + sum(map(lora, self.stacked))

    def prefixed(self, which, y, x):
        def before(module, rest):
            name = f"prefix_tuning.prefix_tunings.{module}.self_prefix"
            hidden = self.linear(f"{name}.control_trans.0", self.weights[f"{name}.wte.weight"], "")
            prefix = self.linear(f"{name}.control_trans.2", hidden.tanh(), "").split(x.size(1), -1)
            gate = self.gate(f"attention.self.prefix_tuning.prefix_gates.{module}", x)
            return torch.cat([gate * prefix[which], rest])

        if not self.is_unipelt:
            return y
        if len(self.language) == 2:
            candidates = [before(module, y) for module in self.language]
            y = self.fuse("attention.self.fusions.prefix", y, candidates, by_sequence=True)
        for module in self.stacked:
            y = before(module, y)
        return y

    def layer(self, x):
        def up(module, h):
            name = f"output.adapters.{module}"
            return self.linear(
                f"{name}.adapter_up", self.linear(f"{name}.adapter_down.0", h).relu()
            )

        keys = self.prefixed(0, self.linear("attention.self.key", x), x)
        values = self.prefixed(1, self.project("value", x), x)
        heads = zip(
            *(part.chunk(2, -1) for part in (self.project("query", x), keys, values)), strict=True
        )
        attended = torch.cat(
            [(q @ k.T / q.size(1) ** 0.5).softmax(-1) @ v for q, k, v in heads], -1
        )
        r = self.norm("attention.output", self.linear("attention.output.dense", attended) + x)
        g = self.linear("output.dense", gelu(self.linear("intermediate.dense", r)))
        if len(self.language) == 2:
            h = self.norm("output", g + r)
            name = "output.adapter_fusion_layer.original,latin"
            g = g + self.fuse(name, h, [up(module, h) for module in self.language])
        for module in self.stacked:
            h = self.norm("output", g + r)
            g = g + self.gate(f"output.adapters.{module}.gate", h) * up(module, h)
        return self.norm("output", g + r)


@pytest.mark.parametrize(("name", "language"), VARIANTS.items())
def test_a_layer_follows_the_formulas_whatever_the_padding(adapted, name, language):
    folder = adapted(load_recipe(name).modules.kind)
    recipe = load_recipe(name, {"encoder.depths": [0.25], "encoder.script": "original"}, folder)
    encoder = TransformerEncoder(EncoderSpec.open(str(folder)), recipe.encoder, recipe.modules)
    torch.manual_seed(0)
    for weight in encoder.requires_grad_(False).parameters():
        weight += 0.2 * torch.randn_like(weight)  # so that no term is too small to notice
    formulas = Formulas(encoder, language, recipe.modules.fusion == "plus", "unipelt" in name)

    [row] = encoder.windows([WORDS])
    embedded = encoder.transformer.embeddings.forward(torch.tensor([row.pieces]))[0]  # no hooks
    states = formulas.layer(formulas.invertible(embedded))
    expected = torch.stack(
        [states[torch.tensor(row.word_ids) == word].mean(0) for word in range(3)]
    )
    for neighbours in ([], [["да"] * 11, ["и"]]):
        found = encoder([WORDS, *neighbours])
        torch.testing.assert_close(found.words[:3], expected, atol=2e-4, rtol=0)
        torch.testing.assert_close(found.starts[0], states[0], atol=2e-4, rtol=0)
