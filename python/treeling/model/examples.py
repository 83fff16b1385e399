"""Sentences as numbers, one by one and in batches."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from treeling.corpus import Sentence, base_relation
from treeling.model.labels import Vocabulary, gold_labels
from treeling.model.lemmas import LemmaRule, RuleIndex, rule_inputs
from treeling.model.spelling import spelling_features
from treeling.recipes.settings import Column
from treeling.translit import normalize

IGNORE_INDEX = -100
REMEMBERED_WORDS = 50_000


@dataclass
class Example:
    words: list[str]  # as the model sees them
    rule_inputs: list[str]  # as lemma rules see them
    vectors: Tensor | None = None  # [words, encoder size], if computed ahead
    targets: dict[str, list[int]] = field(default_factory=dict)  # by column, and "heads"

    def __len__(self) -> int:
        return len(self.words)

    def parts(self, most: int) -> list["Example"]:
        """Itself, or else the fewest parts of at most that many words, with nothing given."""
        if len(self) <= most:
            return [self]
        size = math.ceil(len(self) / math.ceil(len(self) / most))
        cuts = [slice(start, start + size) for start in range(0, len(self), size)]
        parts = [Example(self.words[cut], self.rule_inputs[cut]) for cut in cuts]
        for part in parts:
            part.targets = {column: [IGNORE_INDEX] * len(part) for column in self.targets}
        return parts


class Batch(NamedTuple):
    """`words` below runs over the words of all sentences, without padding."""

    sentences: list[list[str]]
    word_mask: Tensor  # [sentence, position]
    vectors: Tensor | None  # [words, encoder size]
    spelling: Tensor  # [words, features], 0 for none
    fitting_rules: Tensor  # [words, lemma rules]
    targets: dict[str, Tensor]  # [words], IGNORE_INDEX where unknown
    mean_length: float = 1  # of the sentences of the whole step
    holds_encoder: bool = False  # frozen for this step


class Featurizer:
    """Turns sentences into a network's input, by its vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._feature_ids = {feature: i + 1 for i, feature in enumerate(vocabulary.spelling)}
        self._label_ids = {
            column: {label: i for i, label in enumerate(labels)}
            for column, labels in vocabulary.labels.items()
        }
        rules = [
            rule for rule in vocabulary.labels.get("lemmas", ()) if isinstance(rule, LemmaRule)
        ]
        self._n_rules = len(rules)
        self._fitting_rules = lru_cache(REMEMBERED_WORDS)(RuleIndex(rules).fitting)
        self._spell = lru_cache(REMEMBERED_WORDS)(self._known_features)

    def unlabelled(self, sentence: Sentence) -> Example:
        return Example(normalize(sentence.forms), rule_inputs(sentence.forms))

    def labelled(self, sentence: Sentence) -> Example:
        example = self.unlabelled(sentence)
        example.targets = self.label_numbers(sentence, self._label_ids)
        example.targets["heads"] = [
            IGNORE_INDEX if head is None else head for head in sentence.heads
        ]
        return example

    def label_numbers(self, sentence: Sentence, columns: Iterable[Column]) -> dict[str, list[int]]:
        """A label that the vocabulary lacks is masked, unless it is a known relation's subtype."""
        numbers: dict[str, list[int]] = {}
        for column in filter(self._label_ids.__contains__, columns):
            ids, labels = self._label_ids[column], gold_labels(sentence, column)
            if column == "deprels":
                labels = [label if label in ids else base_relation(str(label)) for label in labels]
            numbers[column] = [ids.get(label or "", IGNORE_INDEX) for label in labels]
        return numbers

    def batch(self, examples: Sequence[Example], device: torch.device) -> Batch:
        words = [word for example in examples for word in example.words]
        features = [self._spell(word) for word in words]
        spelling = np.zeros((len(words), max(1, *map(len, features))), dtype=np.int64)
        fitting = np.zeros((len(words), self._n_rules), dtype=bool)
        for row, form in enumerate(form for e in examples for form in e.rule_inputs):
            spelling[row, : len(features[row])] = features[row]
            if self._n_rules:
                fitting[row, self._fitting_rules(form)] = True
        lengths = torch.tensor([len(example) for example in examples])
        vectors = [example.vectors for example in examples if example.vectors is not None]
        return Batch(
            sentences=[example.words for example in examples],
            word_mask=(torch.arange(int(lengths.max())) < lengths[:, None]).to(device),
            vectors=torch.cat(vectors).to(device, torch.float32) if vectors else None,
            spelling=torch.from_numpy(spelling).to(device),
            fitting_rules=torch.from_numpy(fitting).to(device),
            targets={
                column: torch.tensor(
                    [t for e in examples for t in e.targets[column]], device=device
                )
                for column in examples[0].targets
            },
        )

    def _known_features(self, word: str) -> list[int]:
        return [i for i in map(self._feature_ids.get, spelling_features(word)) if i]
