"""This module runs a `transformers` model as a word encoder, in floating point."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from treeling._util.batching import length_batches
from treeling.model.encoder import loading
from treeling.model.encoder.assembly import assemble, window_size
from treeling.model.encoder.signature import in_full_precision_on_cpu
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.model.encoder.words import CPU_BATCH_PIECES, NO_WORD, Window, WordEncoder
from treeling.recipes.settings import EncoderSettings, ModuleSettings

GPU_BATCH_PIECES = 16384
# Saved models hold this sentence's vector: never change it.
PROBE = ("The", "cat", "спит", "في", "家", "ውስጥ", ".")


class TransformerEncoder(WordEncoder):
    """This word encoder may be of any BERT-like family, have modules, and be trained."""

    def __init__(
        self, spec: EncoderSpec, settings: EncoderSettings, modules: ModuleSettings
    ) -> None:
        super().__init__(spec, settings, modules)
        config = loading.load_config(self.spec.base)
        n_layers = config.num_hidden_layers
        self.layers = sorted({max(round(depth * n_layers), 1) for depth in settings.depths})
        if settings.mix:
            self.layers = [*range(1, self.layers[-1] + 1)]
        config.num_hidden_layers = self.layers[-1]
        self.tokenizer = SubwordTokenizer.of(self.spec)
        if settings.fine_tune:
            loading.set_dropout(config, settings.inner_dropout)
        self.transformer = loading.load_transformer(self.spec.base, config)
        assemble(self.transformer, self.spec, self.tokenizer, modules)
        if settings.fine_tune:
            for name, weight in self.transformer.named_parameters():
                weight.requires_grad_("pooler." not in name)  # which nothing reads
        self.is_frozen = not any(weight.requires_grad for weight in self.parameters())
        self.size = len(self.layers) * config.hidden_size
        self.window = window_size(self.transformer)
        self.eval()

    @property
    def device(self) -> torch.device:
        """The device that computes the vectors."""
        return torch.device(self.transformer.device)

    def embed(self, pieces: Tensor) -> Tensor:
        """Return the pieces' input embeddings."""
        embedded: Tensor = self.transformer.get_input_embeddings()(pieces)
        return embedded

    def _read(self, windows: list[Window]) -> Iterator[tuple[Sequence[Tensor], Tensor]]:
        """Yield each batch's hidden states [window, piece, size] and their word ids."""
        device = self.device
        budget = CPU_BATCH_PIECES if device.type == "cpu" else GPU_BATCH_PIECES
        for batch in length_batches([len(window.pieces) for window in windows], budget):
            pieces = [windows[i].pieces for i in batch]
            layers = self.transformer(
                input_ids=self._masked(_pad(pieces, self.tokenizer.padding_id, device)),
                attention_mask=_pad([[1] * len(window) for window in pieces], 0, device),
                output_hidden_states=True,
                return_dict=True,
            ).hidden_states
            yield layers, _pad([windows[i].word_ids for i in batch], NO_WORD, device)

    def _masked(self, pieces: Tensor) -> Tensor:
        if not (self.training and self.settings.piece_masking):
            return pieces
        special_ids = [self.tokenizer.start_id, self.tokenizer.end_id, self.tokenizer.padding_id]
        is_masked = torch.rand(pieces.shape, device=pieces.device) < self.settings.piece_masking
        is_masked &= ~torch.isin(pieces, pieces.new_tensor(special_ids))
        return pieces.masked_fill(is_masked, self.tokenizer.mask_id)

    def penalty(self) -> Tensor | float:
        """Return what the encoder adds to the training loss."""
        if len(self.spec.modules) < 2:
            return 0.0
        from treeling.model.encoder.modules import fusion_penalty

        return self.module_settings.fusion_penalty * fusion_penalty(self.transformer)

    def count_parameters(self) -> int:
        """Return the number of the encoder's parameters that are trained with the task.

        A prefix counts as itself, not as the MLP that makes it.
        """
        trained = [
            (name, weight) for name, weight in self.named_parameters() if weight.requires_grad
        ]
        keys_and_values = 2 * self.layers[-1]
        return sum(
            weight.numel() * (keys_and_values if ".wte." in name else 1)
            for name, weight in trained
            if ".control_trans." not in name
        )

    @torch.no_grad()
    def fusion_weights(self, words: Sequence[str]) -> tuple[list[str], Tensor]:
        """Return the first window's pieces, and their fusion weights: [layer, piece, script]."""
        pieces = self.windows([words])[0].pieces
        ids = torch.tensor([pieces], device=self.transformer.device)
        [by_layer] = (
            self.eval()
            .transformer(
                input_ids=ids,
                attention_mask=torch.ones_like(ids),
                output_adapter_fusion_attentions=True,
            )
            .adapter_fusion_attentions.values()
        )
        weights = [torch.as_tensor(layer["output_adapter"][0]) for layer in by_layer.values()]
        return self.tokenizer.pretrained.convert_ids_to_tokens(pieces), torch.stack(weights)

    @torch.no_grad()
    def signature(self) -> Tensor:
        """Return a vector that tells this encoder from another by what it computes."""
        with in_full_precision_on_cpu(self):
            return self.eval().forward([PROBE]).words.mean(0)


def _pad(rows: list[list[int]], padding: int, device: torch.device) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [padding] * (width - len(row)) for row in rows], device=device)
