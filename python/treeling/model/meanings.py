"""The meaning tagger says what part of speech a gloss has in its own language.

A sentence of glosses is not grammatical, so in context the encoder often takes *climb* for a noun.
"""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from treeling.model.labels import Label

if TYPE_CHECKING:
    from treeling.model.encoder.words import WordEncoder

__all__ = ["TAGS", "MeaningTagger", "embed_meanings"]

# In the order of the stored rows.
TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
# Languages sort their words differently, so no tag is ruled out. Both were chosen on dev.
LEAST_PROBABILITY = 0.03
LOGIT_SCALE = 0.7


def embed_meanings(meanings: Sequence[str], encoder: "WordEncoder") -> Tensor:
    """Return [meanings, 3 x size]: the mean, first and last of each one's piece embeddings."""
    pieces, device = encoder.tokenizer.split(meanings), encoder.device
    lengths = torch.tensor([*map(len, pieces)], device=device)
    ends = lengths.cumsum(0)
    rows = encoder.embed(lengths.new_tensor([*chain(*pieces)])).detach().float()
    sums = rows.new_zeros(len(pieces), rows.size(1))
    sums.index_add_(0, torch.repeat_interleave(lengths), rows)
    return torch.cat([sums / lengths[:, None], rows[ends - lengths], rows[ends - 1]], 1)


class MeaningTagger(nn.Module):
    """This linear layer comes from the starter model, and training leaves it as it is."""

    weight: Tensor  # [UD's tags, 3 x the size of an embedding]
    bias: Tensor

    def __init__(self, encoder: "WordEncoder") -> None:
        super().__init__()
        size = embed_meanings(["a"], encoder).size(1)
        self.register_buffer("weight", torch.zeros(len(TAGS), size))
        self.register_buffer("bias", torch.zeros(len(TAGS)))

    def forward(
        self, meanings: Sequence[str], tags: Sequence[Label], encoder: "WordEncoder"
    ) -> Tensor:
        """Return logits [words, tags], which are 0 for a word without a meaning."""
        rows = {meaning: row for row, meaning in enumerate(dict.fromkeys(["", *meanings]))}
        logits = embed_meanings([*rows][1:], encoder) @ self.weight.T + self.bias
        evidence = LOGIT_SCALE * (logits.softmax(-1) / LEAST_PROBABILITY).log1p()
        # Row 0 is for no meaning, and column 0 for a tag that UD lacks.
        padded = nn.functional.pad(evidence, (1, 0, 1, 0))
        columns = [TAGS.index(tag) + 1 if tag in TAGS else 0 for tag in tags]
        return padded[[*map(rows.__getitem__, meanings)]][:, columns]
