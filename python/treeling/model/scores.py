"""The network gives a batch scores, from which a loss or a decoder works."""

from collections.abc import Callable
from dataclasses import dataclass, field

from torch import Tensor

__all__ = ["Scores"]


@dataclass(frozen=True)
class Scores:
    """These are the logits of every analysis. What the model never learned is None or left out.

    In the shapes, `words` runs over the words of all sentences, without padding.
    """

    word_mask: Tensor  # [sentence, position]
    tags: dict[str, Tensor]  # by column: [words, labels]; -inf for a lemma rule that does not fit
    early_upos: Tensor | None  # [words, tags], as scored before the BiLSTM
    arcs: Tensor | None  # [sentence, dependent, head], ROOT at 0; -inf for an impossible head
    # Maps heads [words] to [words, relations], or candidates [words, k] to [words, k, relations].
    # Scoring all pairs would cost far more.
    score_relations: Callable[[Tensor], Tensor] | None
    # The columns that follow the tag, and so are not in `tags`. Each maps any choice of UPOS
    # [words], with IGNORE_INDEX for an unknown tag, to logits whose last axis is to be chosen from:
    # [words, rules] for "lemmas", and [words, feature, value] for "feats", where value 0 is none.
    # A value that the treebank never has with that tag is -inf.
    score_by_upos: dict[str, Callable[[Tensor], Tensor]] = field(default_factory=dict)
