"""One vector a word from a frozen pretrained encoder."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from treeling.batching import cut_batches
from treeling.errors import ModelError
from treeling.model.encoder import loading
from treeling.model.encoder.pieces import Piecer, cut_windows
from treeling.recipes.settings import EncoderSettings

MAX_WINDOW = 512
BATCH_PIECES = {"cpu": 1024}
GPU_BATCH_PIECES = 16384
# A longer word keeps its two ends, so that a pasted blob costs no more than a long word.
MAX_WORD_PIECES = 32
# Saved models hold this sentence's vector: never change it.
PROBE = ("The", "cat", "спит", "في", "家", "ውስጥ", ".")


class Row(NamedTuple):
    """One window as the encoder reads it, with start and end tokens."""

    pieces: list[int]
    word_of_piece: list[int]  # an index into the call's words, or their count for none


class WordEncoder(nn.Module):
    """The mean of a word's pieces in a few layers. Layers above those are never loaded."""

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        self.name = loading.absolute_name(settings.name)
        config = loading.load_config(self.name)
        n_layers = config.num_hidden_layers
        self.layers = sorted({max(round(depth * n_layers), 1) for depth in settings.depths})
        config.num_hidden_layers = self.layers[-1]
        self.piecer = Piecer.load(self.name)
        self.transformer = loading.load_transformer(self.name, config).requires_grad_(False)
        if len(self.piecer.tokenizer) > config.vocab_size:
            raise ModelError(
                f"the tokenizer of {self.name} has more pieces than the encoder has embeddings. "
                "Save the two again from the same model."
            )
        self.size: int = len(self.layers) * config.hidden_size
        # RoBERTa's family spends the first positions on padding.
        embeddings = getattr(self.transformer, "embeddings", None)
        reserved = getattr(embeddings, "padding_idx", -1) + 1
        self.window: int = min(config.max_position_embeddings - reserved, MAX_WINDOW) - 2
        self.identity = f"{self.name} {loading.revision(self.name)} {self.layers}"
        self.eval()

    def train(self, mode: bool = True) -> Self:
        """Frozen, so its dropout stays off."""
        return super().train(False)

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Returns [words, size] for the words of all sentences, in order."""
        device = self.transformer.device
        word_pieces = [_clip(word) for word in self.piecer.split([*chain.from_iterable(sentences)])]
        n_words = len(word_pieces)
        rows = self._cut_rows(word_pieces, [len(sentence) for sentence in sentences])
        sums = torch.zeros(n_words + 1, self.size, device=device)  # the last row takes the rest
        budget = BATCH_PIECES.get(device.type, GPU_BATCH_PIECES)
        for batch in cut_batches([len(row.pieces) for row in rows], budget):
            pieces = [rows[i].pieces for i in batch]
            layers = self.transformer(
                input_ids=_pad(pieces, self.piecer.padding_id, device),
                attention_mask=_pad([[1] * len(row) for row in pieces], 0, device),
                output_hidden_states=True,
                return_dict=True,
            ).hidden_states
            states = torch.cat([layers[layer] for layer in self.layers], -1)  # [row, piece, size]
            owners = _pad([rows[i].word_of_piece for i in batch], n_words, device)
            sums.index_add_(0, owners.flatten(), states.flatten(0, 1))
        return sums[:-1] / torch.tensor([len(word) for word in word_pieces], device=device)[:, None]

    def signature(self) -> Tensor:
        """[size]. Tells this encoder from another by what it computes, not by its files."""
        return self.forward([PROBE]).mean(0)

    def _cut_rows(self, word_pieces: list[list[int]], lengths: list[int]) -> list[Row]:
        nobody = len(word_pieces)
        numbered = enumerate(word_pieces)
        rows = []
        for length in lengths:
            owned = [(piece, i) for i, word in islice(numbered, length) for piece in word]
            for read, kept in cut_windows(len(owned), self.window):
                pieces = [owned[at][0] for at in read]
                owners = [owned[at][1] if at in kept else nobody for at in read]
                framed = [self.piecer.start_id, *pieces, self.piecer.end_id]
                rows.append(Row(framed, [nobody, *owners, nobody]))
        return rows


def _clip(pieces: list[int]) -> list[int]:
    half = MAX_WORD_PIECES // 2
    return pieces if len(pieces) <= MAX_WORD_PIECES else pieces[:half] + pieces[-half:]


def _pad(rows: list[list[int]], filler: int, device: torch.device) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows], device=device)
