"""The featurizer turns sentences into examples, and examples into batches of tensors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from treeling.corpus import Sentence, base_relation
from treeling.model.labels import Vocabulary, gold_labels
from treeling.model.lemmas import LemmaRule, RuleIndex, lemma_forms
from treeling.model.spelling import spelling_features
from treeling.recipes.settings import Column
from treeling.translit import normalize

__all__ = ["IGNORE_INDEX", "Batch", "Example", "Featurizer", "WordInput"]

IGNORE_INDEX = -100
CACHED_WORDS = 50_000


class WordInput(NamedTuple):
    """All that the model reads of one word."""

    form: str  # normalised
    lemma_form: str  # the form as lemma rules read it


@dataclass
class Example:
    """One sentence as the network's input, with its gold labels if it is for training."""

    inputs: list[WordInput]
    vectors: Tensor | None = None  # [words, encoder size], if computed ahead
    targets: dict[str, list[int]] = field(default_factory=dict)  # by column: label IDs, or heads

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def words(self) -> list[str]:
        """The text that the encoder reads, as one string for each word."""
        return [word.form for word in self.inputs]


class Batch(NamedTuple):
    """Several examples as tensors. In the shapes, `words` runs over all words, without padding."""

    sentences: list[list[str]]  # for the encoder
    word_mask: Tensor  # [sentence, position]
    vectors: Tensor | None  # [words, encoder size]
    spelling: Tensor  # [words, features], 0 for none
    lemma_rule_mask: Tensor  # [words, lemma rules]: whether the rule fits the word
    targets: dict[str, Tensor]  # [words], IGNORE_INDEX where unknown
    mean_length: float = 1  # of the sentences of the whole step
    holds_encoder: bool = False  # whether the encoder is frozen for this step


class Featurizer:
    """A featurizer turns sentences into a network's input, by its vocabulary."""

    def __init__(self, vocabulary: Vocabulary, reading: int) -> None:
        self._reading = reading
        self._feature_ids = {feature: i + 1 for i, feature in enumerate(vocabulary.spelling)}
        self._label_ids = {
            column: {label: i for i, label in enumerate(labels)}
            for column, labels in vocabulary.labels.items()
        }
        rules = [
            rule for rule in vocabulary.labels.get("lemmas", ()) if isinstance(rule, LemmaRule)
        ]
        self._n_rules = len(rules)
        self._fitting_rules = lru_cache(CACHED_WORDS)(RuleIndex(rules).fitting)
        self._spelling_ids = lru_cache(CACHED_WORDS)(self._known_features)

    def unlabelled(self, sentence: Sentence) -> Example:
        """Return a sentence's example, without targets."""
        forms = sentence.forms
        pairs = zip(normalize(forms, self._reading), lemma_forms(forms), strict=True)
        return Example([WordInput(form, lemma_form) for form, lemma_form in pairs])

    def labelled(self, sentence: Sentence) -> Example:
        """Return a sentence's example, with its annotation as the targets."""
        example = self.unlabelled(sentence)
        heads = [IGNORE_INDEX if head is None else head for head in sentence.heads]
        example.targets = self.label_ids(sentence, self._label_ids) | {"heads": heads}
        return example

    def label_ids(self, sentence: Sentence, columns: Iterable[Column]) -> dict[str, list[int]]:
        """Return the IDs of a sentence's labels, in those of `columns` that the model has.

        An unknown subtype counts as its base relation, and any other unknown label is ignored.
        """
        by_column: dict[str, list[int]] = {}
        for column in columns:
            if column not in self._label_ids:
                continue
            ids, labels = self._label_ids[column], gold_labels(sentence, column)
            if column == "deprels":
                labels = [label if label in ids else base_relation(str(label)) for label in labels]
            by_column[column] = [ids.get(label or "", IGNORE_INDEX) for label in labels]
        return by_column

    def batch(self, examples: Sequence[Example], device: torch.device) -> Batch:
        """Return the examples as one batch on `device`."""
        words = [word for example in examples for word in example.inputs]
        lengths = torch.tensor([len(example) for example in examples])
        vectors = [example.vectors for example in examples if example.vectors is not None]
        targets = {}
        for column in examples[0].targets:
            ids = [target for example in examples for target in example.targets[column]]
            targets[column] = torch.tensor(ids, device=device)
        return Batch(
            sentences=[example.words for example in examples],
            word_mask=(torch.arange(int(lengths.max())) < lengths[:, None]).to(device),
            vectors=torch.cat(vectors).to(device, torch.float32) if vectors else None,
            spelling=self._padded_spelling(words).to(device),
            lemma_rule_mask=self._lemma_rule_mask(words).to(device),
            targets=targets,
        )

    def _padded_spelling(self, words: Sequence[WordInput]) -> Tensor:
        features = [self._spelling_ids(word.form) for word in words]
        padded = np.zeros((len(words), max(1, *map(len, features))), dtype=np.int64)
        for row, ids in enumerate(features):
            padded[row, : len(ids)] = ids
        return torch.from_numpy(padded)

    def _lemma_rule_mask(self, words: Sequence[WordInput]) -> Tensor:
        mask = np.zeros((len(words), self._n_rules), dtype=bool)
        if self._n_rules:
            for row, word in enumerate(words):
                mask[row, self._fitting_rules(word.lemma_form)] = True
        return torch.from_numpy(mask)

    def _known_features(self, word: str) -> list[int]:
        return [i for i in map(self._feature_ids.get, spelling_features(word, self._reading)) if i]
