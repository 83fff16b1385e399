"""This module puts an encoder under its masked-language-model head, for `adapt` to train."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from treeling.errors import ModelError
from treeling.model.encoder import loading
from treeling.model.encoder.assembly import assemble, window_size
from treeling.model.encoder.modules import start_as_identity
from treeling.model.encoder.spec import ROWS, EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.model.weights import with_prefix
from treeling.recipes import Recipe

# Stand-ins for all the pieces that the text never uses, drawn anew for each batch.
UNUSED_SAMPLE = 1024


class MaskedBatch(NamedTuple):
    """A masked batch holds blocks of pieces, and the labels of their masked positions."""

    pieces: Tensor  # [block, position], with no padding
    is_masked: Tensor  # [block, position]
    labels: Tensor  # [masked positions]

    def to(self, device: torch.device) -> "MaskedBatch":
        """Return the batch on that device."""
        return MaskedBatch(*(tensor.to(device) for tensor in self))


class MaskedLM(nn.Module):
    """A masked LM trains the spec's one module and the head, or else its new embedding rows.

    The output layer is about half of the stock model's work. Here it runs only at masked
    positions, and in training only over the pieces that occur in the text.
    """

    counts: Tensor
    used: Tensor
    unused: Tensor

    def __init__(
        self, spec: EncoderSpec, tokenizer: SubwordTokenizer, recipe: Recipe, counts: Tensor
    ) -> None:
        """Load the encoder. `counts` says how often each piece is in the training text."""
        super().__init__()
        self.module = next(iter(spec.modules), None)
        self.has_dropout = recipe.adapt.encoder_dropout
        config = loading.load_config(spec.base)
        if not config.tie_word_embeddings:
            raise ModelError(
                f"the encoder {spec.base} predicts pieces by other rows than it reads them by, "
                "so it cannot be adapted. Use another, such as mBERT or XLM-R."
            )
        self.model = loading.load_transformer(spec.base, config, with_head=True)
        base_bias = _remove_decoder(self.model)
        self.model.requires_grad_(self.module is not None)
        self.encoder.requires_grad_(False)
        assemble(self.encoder, spec, tokenizer, recipe.modules.model_copy(update={"task": False}))
        if self.module is None:
            self.encoder.get_input_embeddings().rows.requires_grad_()
        if recipe.adapt.identity_start:
            start_as_identity(self.encoder)
        self.window = window_size(self.encoder)
        first_new = tokenizer.size - len(spec.pieces)
        self.bias = nn.Parameter(functional.pad(base_bias[:first_new], (0, len(spec.pieces))))
        self.register_buffer("counts", counts, persistent=False)
        self.register_buffer("used", counts.nonzero()[:, 0], persistent=False)
        self.register_buffer("unused", (counts == 0).nonzero()[:, 0], persistent=False)

    @property
    def encoder(self) -> Any:
        """Return the transformer without its head."""
        return self.model.base_model

    def train(self, mode: bool = True) -> Self:
        """Set the mode, but leave dropout off unless the recipe asks for it."""
        return super().train(mode and self.has_dropout)

    def forward(self, batch: MaskedBatch) -> Tensor:
        """Return the mean loss, by a sampled softmax."""
        sample = self.unused[torch.randperm(len(self.unused))[:UNUSED_SAMPLE]]
        candidates = torch.cat([self.used, sample])
        bias = self.bias.index_select(0, candidates)
        bias[len(self.used) :] += math.log(len(self.unused) / len(sample))
        rows = self.encoder.get_input_embeddings()(candidates)
        logits = functional.linear(self._masked_states(batch), rows, bias)
        return functional.cross_entropy(logits, torch.searchsorted(self.used, batch.labels))

    @torch.no_grad()
    def log_probabilities(self, batch: MaskedBatch) -> Tensor:
        """Return log-probabilities over the whole vocabulary: [masked positions, pieces]."""
        states = self.eval()._masked_states(batch)
        rows = self.encoder.get_input_embeddings().weight[: len(self.bias)]
        return functional.linear(states, rows, self.bias).log_softmax(-1)

    @torch.no_grad()
    def match_frequencies(self, sample: Sequence[MaskedBatch]) -> None:
        """Shift the output bias so that pieces are predicted about as often as they occur.

        Gradient descent would spend a short run's steps on learning just that.
        """
        log_probabilities = torch.cat([self.log_probabilities(batch) for batch in sample])
        predicted = log_probabilities.logsumexp(0) - math.log(len(log_probabilities))
        total = self.counts.sum()
        self.bias[self.used] += (self.counts[self.used] / total).log() - predicted[self.used]
        unseen_share = ((self.counts == 1).sum() + 1) / total  # Good and Turing's estimate
        self.bias[self.unused] += unseen_share.log() - predicted[self.unused].logsumexp(0)

    def learned(self) -> dict[str, Tensor]:
        """Return the trained weights under their names in an adapted encoder, without the head."""
        if self.module is None:
            return {ROWS: self.encoder.get_input_embeddings().rows.detach().cpu()}
        weights = self.encoder.named_parameters()
        return with_prefix(
            self.module, {n: w.detach().cpu() for n, w in weights if w.requires_grad}
        )

    def _masked_states(self, batch: MaskedBatch) -> Tensor:
        """Return the states that are compared with embedding rows: [masked positions, size]."""

        def keep_masked(encoder: nn.Module, inputs: object, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[batch.is_masked][None]

        with self.encoder.register_forward_hook(keep_masked):
            states: Tensor = self.model(
                input_ids=batch.pieces,
                attention_mask=torch.ones_like(batch.pieces),
                return_dict=True,
            ).logits
        if self.module:
            states = self.encoder.invertible_adapters_forward(states, rev=True)
        return states[0]


def _remove_decoder(model: Any) -> Tensor:
    """Make the head stop before its vocabulary-sized layer, and return that layer's bias."""
    decoder = model.get_output_embeddings()
    [name] = [name for name, module in model.named_modules() if module is decoder]
    owner_name, _, attribute = name.rpartition(".")
    owner = model.get_submodule(owner_name)
    setattr(owner, attribute, nn.Identity())
    if hasattr(owner, "bias"):
        del owner.bias
    return torch.zeros(decoder.out_features) if decoder.bias is None else decoder.bias.detach()
