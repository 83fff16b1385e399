"""This module gets one vector for each word from a pretrained encoder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from treeling.errors import InputError
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer, sliding_windows
from treeling.recipes.settings import EncoderSettings, LanguageModule, ModuleSettings
from treeling.translit import romanize

CPU_BATCH_PIECES = 1024
NO_WORD = -1


class WordVectors(NamedTuple):
    """Word vectors are what the encoder returns for a batch of sentences."""

    words: Tensor  # [words of all sentences, size]
    starts: Tensor  # [sentence, size]: the start token of its first window


class Window(NamedTuple):
    """A window is a stretch of pieces that the encoder reads at once, with start and end tokens."""

    pieces: list[int]
    # The vector that each piece adds to: the words', then the starts', or NO_WORD.
    word_ids: list[int]


class WordEncoder(nn.Module, ABC):
    """A word encoder pools each word's pieces in a few layers, and loads no layer above those."""

    tokenizer: SubwordTokenizer
    layers: list[int]  # those that are pooled, from 1
    size: int  # of a word's vector
    window: int  # the most pieces that it reads at once
    is_frozen: bool
    is_int8 = False

    def __init__(
        self, spec: EncoderSpec, settings: EncoderSettings, modules: ModuleSettings
    ) -> None:
        super().__init__()
        self.settings, self.module_settings = settings, modules
        self.spec = spec.pinned().with_only_modules(choose_modules(spec, settings, modules))
        self.scheme = spec.scheme(settings.reading) if settings.script == "latin" else None

    @property
    @abstractmethod
    def device(self) -> torch.device:
        """The device that computes the vectors."""

    def identity(self) -> str:
        """Return a string that changes whenever the vectors before any training would."""
        facts: tuple[object, ...]
        facts = (self.spec.identity(), self.layers, self.settings.script, self.settings.pooling)
        if self.scheme and not self.spec.adaptation and self.settings.reading > 1:
            facts += (self.settings.reading,)
        return f"{facts!r} int8" if self.is_int8 else repr(facts)

    def train(self, mode: bool = True) -> Self:
        """Set the mode, but leave a frozen encoder's dropout off."""
        return super().train(mode and not self.is_frozen)

    def forward(self, sentences: Sequence[Sequence[str]]) -> WordVectors:
        """Return the sentences' vectors."""
        device = self.device
        windows = self.windows(sentences)
        n_vectors = sum(map(len, sentences)) + len(sentences)
        sums = torch.zeros(n_vectors + 1, self.size, device=device)  # the last is NO_WORD's
        counts = torch.zeros(n_vectors + 1, device=device)
        for layers, word_ids in self._read(windows):
            states = torch.cat([layers[layer] for layer in self.layers], -1)
            indices = word_ids.flatten() % len(sums)
            sums.index_add_(0, indices, states.flatten(0, -2).float())
            counts += indices.bincount(minlength=len(counts))
        means = sums[:-1] / counts[:-1, None]
        return WordVectors(means[: -len(sentences)], means[-len(sentences) :])

    @abstractmethod
    def embed(self, pieces: Tensor) -> Tensor:
        """Return the input embeddings [pieces, size], which know neither context nor position."""

    @abstractmethod
    def _read(self, windows: list[Window]) -> Iterator[tuple[Sequence[Tensor], Tensor]]:
        """Yield each batch's hidden states, by layer, and the word ids of their pieces."""

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        """Return the windows that cover these sentences, in order."""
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

    @abstractmethod
    def signature(self) -> Tensor:
        """Return a vector that tells this encoder from another by what it computes."""

    def penalty(self) -> Tensor | float:
        """Return what the encoder adds to the training loss."""
        return 0.0

    def count_parameters(self) -> int:
        """Return the number of the encoder's parameters that are trained with the task."""
        return 0


def choose_modules(
    spec: EncoderSpec, settings: EncoderSettings, modules: ModuleSettings
) -> list[LanguageModule]:
    """Return the language modules that these settings read."""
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
