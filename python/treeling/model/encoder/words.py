"""This module gets one vector for each word from a pretrained encoder."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from treeling._util.batching import chunked, length_batches
from treeling.errors import InputError
from treeling.model.encoder import int8, loading
from treeling.model.encoder.assembly import assemble, window_size
from treeling.model.encoder.signature import in_full_precision_on_cpu
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer, sliding_windows
from treeling.recipes.settings import EncoderSettings, LanguageModule, ModuleSettings
from treeling.translit import romanize

BATCH_PIECES = {"cpu": 1024}
GPU_BATCH_PIECES = 16384
NO_WORD = -1
# Saved models hold this sentence's vector: never change it.
PROBE = ("The", "cat", "спит", "في", "家", "ውስጥ", ".")


class WordVectors(NamedTuple):
    """Word vectors are what the encoder returns for a batch of sentences."""

    words: Tensor  # [words of all sentences, size]
    starts: Tensor  # [sentence, size]: the start token of its first window


class Window(NamedTuple):
    """A window is a stretch of pieces that the encoder reads at once, with start and end tokens."""

    pieces: list[int]
    # The vector that each piece adds to: the words', then the starts', or NO_WORD.
    word_ids: list[int]


class WordEncoder(nn.Module):
    """A word encoder pools each word's pieces in a few layers, and loads no layer above those."""

    def __init__(
        self, spec: EncoderSpec, settings: EncoderSettings, modules: ModuleSettings
    ) -> None:
        super().__init__()
        self.settings, self.module_settings = settings, modules
        spec = spec.pinned()
        self.spec = spec.with_only_modules(choose_modules(spec, settings, modules))
        config = loading.load_config(spec.base)
        n_layers = config.num_hidden_layers
        self.layers = sorted({max(round(depth * n_layers), 1) for depth in settings.depths})
        if settings.mix:
            self.layers = [*range(1, self.layers[-1] + 1)]
        config.num_hidden_layers = self.layers[-1]
        self.tokenizer = SubwordTokenizer.of(spec)
        self.scheme = spec.scheme(settings.reading) if settings.script == "latin" else None
        if settings.fine_tune:
            loading.set_dropout(config, settings.inner_dropout)
        self.transformer = loading.load_transformer(spec.base, config)
        assemble(self.transformer, self.spec, self.tokenizer, modules)
        if settings.fine_tune:
            for name, weight in self.transformer.named_parameters():
                weight.requires_grad_("pooler." not in name)  # which nothing reads
        self.is_frozen = not any(weight.requires_grad for weight in self.parameters())
        self.size: int = len(self.layers) * config.hidden_size
        self.window = window_size(self.transformer)
        self.eval()

    @property
    def is_int8(self) -> bool:
        """Returns whether the encoder runs in 8-bit integers."""
        is_plain = self.is_frozen and not self.spec.modules
        return self.settings.int8 and is_plain and int8.is_supported(self.transformer)

    @cached_property
    def _int8_transformer(self) -> int8.Int8Transformer:
        return int8.Int8Transformer(self.transformer, self.tokenizer.size)

    def identity(self) -> str:
        """Returns a string that changes whenever the vectors before any training would."""
        facts: tuple[object, ...]
        facts = (self.spec.identity(), self.layers, self.settings.script, self.settings.pooling)
        if self.scheme and not self.spec.adaptation and self.settings.reading > 1:
            facts += (self.settings.reading,)
        return f"{facts!r} int8" if self.is_int8 else repr(facts)

    def train(self, mode: bool = True) -> Self:
        """Sets the mode, but leaves a frozen encoder's dropout off."""
        return super().train(mode and not self.is_frozen)

    def forward(self, sentences: Sequence[Sequence[str]], *, exact: bool = False) -> WordVectors:
        """Returns the sentences' vectors. `exact` keeps to floating point, whatever is set."""
        device = self.transformer.device
        windows = self.windows(sentences)
        n_vectors = sum(map(len, sentences)) + len(sentences)
        sums = torch.zeros(n_vectors + 1, self.size, device=device)  # the last is NO_WORD's
        counts = torch.zeros(n_vectors + 1, device=device)
        read = self._read_packed if self.is_int8 and not exact else self._read_padded
        for layers, word_ids in read(windows):
            states = torch.cat([layers[layer] for layer in self.layers], -1)
            indices = word_ids.flatten() % len(sums)
            sums.index_add_(0, indices, states.flatten(0, -2).float())
            counts += indices.bincount(minlength=len(counts))
        means = sums[:-1] / counts[:-1, None]
        return WordVectors(means[: -len(sentences)], means[-len(sentences) :])

    def _read_padded(self, windows: list[Window]) -> Iterator[tuple[Sequence[Tensor], Tensor]]:
        """Yields each batch's hidden states [window, piece, size] and their word ids."""
        device = self.transformer.device
        budget = BATCH_PIECES.get(device.type, GPU_BATCH_PIECES)
        for batch in length_batches([len(window.pieces) for window in windows], budget):
            pieces = [windows[i].pieces for i in batch]
            layers = self.transformer(
                input_ids=self._masked(_pad(pieces, self.tokenizer.padding_id, device)),
                attention_mask=_pad([[1] * len(window) for window in pieces], 0, device),
                output_hidden_states=True,
                return_dict=True,
            ).hidden_states
            yield layers, _pad([windows[i].word_ids for i in batch], NO_WORD, device)

    def _read_packed(self, windows: list[Window]) -> Iterator[tuple[Sequence[Tensor], Tensor]]:
        """Yields each batch's int8 hidden states [piece, size] and word ids, with no padding."""
        windows = sorted(windows, key=lambda window: len(window.pieces))
        word_ids = chain.from_iterable(window.word_ids for window in windows)
        for batch in chunked((window.pieces for window in windows), BATCH_PIECES["cpu"]):
            layers = self._int8_transformer(batch)
            yield layers, torch.tensor([*islice(word_ids, len(layers[0]))])

    def _masked(self, pieces: Tensor) -> Tensor:
        if not (self.training and self.settings.piece_masking):
            return pieces
        special_ids = [self.tokenizer.start_id, self.tokenizer.end_id, self.tokenizer.padding_id]
        is_masked = torch.rand(pieces.shape, device=pieces.device) < self.settings.piece_masking
        is_masked &= ~torch.isin(pieces, pieces.new_tensor(special_ids))
        return pieces.masked_fill(is_masked, self.tokenizer.mask_id)

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        """Returns the windows that cover these sentences, in order."""
        words = [*chain.from_iterable(sentences)]
        numbered = enumerate(
            self.tokenizer.split(romanize(words, self.scheme) if self.scheme else words)
        )
        is_mean = self.settings.pooling == "mean"
        windows = []
        for start_vector, sentence in enumerate(sentences, len(words)):
            pieces, word_ids = [], []
            for word, word_pieces in islice(numbered, len(sentence)):
                for at, piece in enumerate(word_pieces):
                    pieces.append(piece)
                    word_ids.append(word if is_mean or at == 0 else NO_WORD)
            for read, kept in sliding_windows(len(pieces), self.window):
                inner = pieces[read.start : read.stop]
                inner_ids = [word_ids[at] if at in kept else NO_WORD for at in read]
                first_id = start_vector if read.start == 0 else NO_WORD
                framed = [self.tokenizer.start_id, *inner, self.tokenizer.end_id]
                windows.append(Window(framed, [first_id, *inner_ids, NO_WORD]))
        return windows

    def penalty(self) -> Tensor | float:
        """Returns what the encoder adds to the training loss."""
        if len(self.spec.modules) < 2:
            return 0.0
        from treeling.model.encoder.modules import fusion_penalty

        return self.module_settings.fusion_penalty * fusion_penalty(self.transformer)

    def count_parameters(self) -> int:
        """Returns the number of the encoder's parameters that are trained with the task.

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
        """Returns the first window's pieces, and their fusion weights: [layer, piece, script]."""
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
        """Returns a vector that tells this encoder from another by what it computes."""
        with in_full_precision_on_cpu(self):
            return self.eval().forward([PROBE], exact=True).words.mean(0)


def choose_modules(
    spec: EncoderSpec, settings: EncoderSettings, modules: ModuleSettings
) -> list[LanguageModule]:
    """Returns the language modules that these settings read."""
    if modules.language == "auto":
        wanted: list[LanguageModule] = [
            "latin" if settings.script == "latin" else "original",
            "dual",
        ]
        return [name for name in wanted if name in spec.modules][:1]
    for name in modules.required:
        from treeling.model.encoder.modules import kind_of

        if name not in spec.modules or kind_of(spec.modules[name]) != modules.kind:
            raise InputError(
                f"the encoder {settings.name} has no {modules.kind} language module '{name}', "
                "which the recipe reads. Give raw text with --raw, or give an encoder that "
                "`treeling adapt` made with the same recipe."
            )
    return list(modules.required)


def _pad(rows: list[list[int]], padding: int, device: torch.device) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [padding] * (width - len(row)) for row in rows], device=device)
