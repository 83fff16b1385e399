"""This module makes vectors for words and affixes from co-occurrence counts in raw text.

A few labelled words then speak for all that behave alike. The method is the spectral one of
Stratos, Collins and Hsu (2015), with spelling features in place of words.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional

from treeling.model.spelling import LEXICAL_KINDS, spelling_features
from treeling.translit import LATEST_READING

N_CONTEXTS = 600
# A feature that was seen this often gets half of a whole vector's length.
HALF_TRUST_COUNT = 3


def feature_vectors(
    sentences: Sequence[Sequence[str]],
    features: Sequence[str],
    size: int,
    reading: int = LATEST_READING,
) -> Tensor:
    """Return count vectors [features, kinds x size] from sentences of normalised words."""
    counts = Counter(chain.from_iterable(sentences))
    numbers = {word: number for number, word in enumerate(counts)}
    word_features = [
        *(spelling_features(word, reading) for word in counts),
        ["edge"],
    ]  # the last stands around each sentence
    frequencies: Counter[str] = Counter()
    for own, count in zip(word_features, [*counts.values(), len(sentences)], strict=True):
        frequencies.update(dict.fromkeys(own, count))
    contexts = [f for f, _ in frequencies.most_common() if not f.startswith(("prefix", "length"))]
    edge = len(numbers)
    text = torch.tensor([edge, *chain(*([*map(numbers.get, s), edge] for s in sentences))])
    pairs = torch.stack([text[:-1], text[1:]])
    bigram_counts = _sparse(pairs, (edge + 1, edge + 1))
    as_feature = _incidence(word_features, features).t().coalesce()  # [feature, word]
    as_context = _incidence(word_features, contexts[:N_CONTEXTS])  # [word, context]
    # A few contexts at a time, since all of them for every word would take gigabytes.
    blocks = (
        as_context.index_select(1, at).to_dense()
        for at in torch.arange(as_context.size(1)).split(50)
    )
    sides = (bigram_counts.t().coalesce(), bigram_counts)
    scaled = torch.cat(
        [as_feature @ (side @ block) for block in blocks for side in sides], 1
    ).sqrt_()
    by_feature, by_context = scaled.sum(1, keepdim=True), scaled.sum(0)
    scaled.div_(by_feature.clamp(min=1).sqrt()).div_(by_context.clamp(min=1).sqrt())
    seen = torch.tensor([frequencies[feature] for feature in features])
    # Each kind has dimensions of its own, so that each can be trusted to its own degree.
    vectors = torch.zeros(len(features), len(LEXICAL_KINDS), size)
    for at, kind in enumerate(LEXICAL_KINDS):
        rows = torch.tensor([feature.startswith(kind) for feature in features]) & (seen > 0)
        if (rank := min(size, int(rows.sum()) - 1, scaled.size(1) - 1)) > 0:
            axes = torch.svd_lowrank(scaled[rows], rank + 1, niter=3)[0][:, 1:]  # 0 is frequency
            trust = seen[rows] / (seen[rows] + HALF_TRUST_COUNT)
            vectors[rows, at, :rank] = functional.normalize(axes) * trust[:, None]
    return vectors.flatten(1)


def _incidence(word_features: list[list[str]], features: Sequence[str]) -> Tensor:
    """Return the sparse matrix [word, feature] of which word has which feature."""
    numbers = {feature: number for number, feature in enumerate(features)}
    cells = [(w, numbers[f]) for w, own in enumerate(word_features) for f in own if f in numbers]
    return _sparse(torch.tensor(cells).T, (len(word_features), len(features)))


def _sparse(cells: Tensor, shape: tuple[int, int]) -> Tensor:
    ones = torch.ones(cells.size(1))
    return torch.sparse_coo_tensor(cells, ones, shape, check_invariants=False).coalesce()
