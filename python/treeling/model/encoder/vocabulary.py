"""This module adds new pieces to a tokenizer, and their rows to the embedding matrix."""

import json
from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from treeling.errors import ModelError
from treeling.model.encoder.spec import Piece


def piece_marks(tokenizer: Any) -> tuple[str, str]:
    """Return the marks that come before a word's first piece, and before its other pieces."""
    model = tokenizer.backend_tokenizer.model if tokenizer.is_fast else None
    match type(model).__name__:
        case "WordPiece":
            return "", model.continuing_subword_prefix  # type: ignore[union-attr]
        case "Unigram":
            return "▁", ""
    raise ModelError(
        f"the vocabulary of {tokenizer.name_or_path} cannot be extended. "
        "Use a WordPiece or SentencePiece encoder, such as mBERT or XLM-R."
    )


def extend_tokenizer(backend: Tokenizer, pieces: Sequence[Piece]) -> Tokenizer:
    """Return a copy whose new pieces follow all its ids, those of added tokens included."""
    document = json.loads(backend.to_str())
    vocabulary = document["model"]["vocab"]
    added = [token for token in document["added_tokens"] if token["id"] >= len(vocabulary)]
    appended = [Piece(token["content"], 0.0) for token in added]
    appended += pieces
    if isinstance(vocabulary, dict):
        vocabulary |= {piece.text: i for i, piece in enumerate(appended, len(vocabulary))}
    else:
        vocabulary += appended
    return Tokenizer.from_str(json.dumps(document))


class ExtendedEmbedding(nn.Module):
    """An extended embedding keeps new rows beside a frozen matrix, which is never copied."""

    def __init__(self, base: nn.Embedding, first_new: int, rows: Tensor) -> None:
        super().__init__()
        self.base, self.first_new = base, first_new
        self.rows = nn.Parameter(rows.clone(), requires_grad=False)

    @property
    def weight(self) -> Tensor:
        """Return the old and the new rows as one new matrix."""
        return torch.cat([self.base.weight[: self.first_new], self.rows])

    def forward(self, ids: Tensor) -> Tensor:
        """Return the embedding of each id."""
        old: Tensor = self.base(ids.clamp(max=self.first_new - 1))
        if not len(self.rows):
            return old
        new = nn.functional.embedding((ids - self.first_new).clamp(min=0), self.rows)
        return torch.where((ids >= self.first_new)[..., None], new, old)
