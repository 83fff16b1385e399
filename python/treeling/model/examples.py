"""The featurizer turns sentences into examples, and examples into batches of tensors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from treeling.corpus import Sentence, base_relation
from treeling.lexicon import Lexicon
from treeling.model.inputs import CACHED_WORDS, WordInput, WordReader
from treeling.model.labels import Vocabulary, gold_labels
from treeling.model.lemmas import LemmaRule, RuleIndex
from treeling.model.spelling import spelling_features
from treeling.recipes.settings import Column, Recipe

__all__ = ["IGNORE_INDEX", "Batch", "Example", "Featurizer", "WordInput"]

IGNORE_INDEX = -100


@dataclass
class Example:
    """An example is one sentence as the network's input, with its gold labels in training."""

    inputs: list[WordInput]
    vectors: Tensor | None = None  # [words, encoder size], if computed ahead
    # By column: label IDs, or heads, or for FEATS by feature the places of each word's values.
    targets: dict[str, list[Any]] = field(default_factory=dict)
    meaning_vectors: Tensor | None = None  # like `vectors`, of `meanings`
    unglossed: "Example | None" = None  # what training sometimes reads in its place

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def words(self) -> list[str]:
        """The text that the encoder reads, as one string for each word.

        Remembered meanings take their words' places, so that unglossed text is read only once.
        """
        if self.meanings:
            return [word.form for word in self.inputs]
        return [word.meaning or word.form for word in self.inputs]

    @property
    def meanings(self) -> list[str] | None:
        """The text that the encoder reads next if it is glossed: meanings in place of words."""
        if not any(word.meaning and not word.is_remembered for word in self.inputs):
            return None
        return [word.meaning or word.form for word in self.inputs]


class Batch(NamedTuple):
    """A batch holds examples as tensors. In the shapes, `words` runs over all, without padding."""

    sentences: list[list[str]]  # for the encoder
    meanings: list[list[str] | None]  # for the encoder too
    word_meanings: list[str]  # [words], each empty if the word has none
    word_mask: Tensor  # [sentence, position]
    vectors: Tensor | None  # [words, encoder size], with those of the meanings mixed in
    spelling: Tensor  # [words, features], 0 for none
    lemma_rule_mask: Tensor  # [words, lemma rules]: whether the rule fits the word
    tag_logits: Tensor | None  # [words, tags], from glosses, entries and filled cells
    given_feats: Tensor | None  # [words, pairs]: whether those name the pair of FEATS
    targets: dict[str, Tensor]  # [words] or [words, feature], IGNORE_INDEX where unknown
    mean_length: float = 1  # of the sentences of the whole step
    is_encoder_frozen: bool = False  # whether the encoder is frozen for this step


class Featurizer:
    """A featurizer turns sentences into a network's input, by its vocabulary."""

    def __init__(
        self, vocabulary: Vocabulary, recipe: Recipe, lexicon: Lexicon | None = None
    ) -> None:
        self.reader = WordReader(vocabulary.memory, recipe, lexicon)
        self._reading, self._gloss_weight = recipe.encoder.reading, recipe.glosses.weight
        self._grid = vocabulary.feature_grid
        self._tag_ids = {tag: i for i, tag in enumerate(vocabulary.guessed_tags)}
        pairs = vocabulary.labels["feats"] if self._grid else ()
        self._n_pairs, self._named_pairs = len(pairs), _pairs_by_name(map(str, pairs))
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

    def unlabelled(self, sentence: Sentence, *, keep: bool = False) -> Example:
        """Return a sentence's example, without targets. With `keep`, filled cells are input."""
        return Example(self.reader.read(sentence, keep=keep))

    def labelled(self, sentence: Sentence) -> Example:
        """Return a sentence's example, with its annotation as the targets."""
        example = Example(self.reader.read_to_learn(sentence))
        heads = [IGNORE_INDEX if head is None else head for head in sentence.heads]
        example.targets = self.label_ids(sentence, self._label_ids) | {"heads": heads}
        return example

    def label_ids(self, sentence: Sentence, columns: Iterable[Column]) -> dict[str, list[Any]]:
        """Return the IDs of a sentence's labels, in those of `columns` that the model has.

        An unknown subtype counts as its base relation, and any other unknown label is ignored.
        """
        by_column: dict[str, list[Any]] = {}
        for column in columns:
            if column not in self._label_ids:
                continue
            ids, labels = self._label_ids[column], gold_labels(sentence, column)
            if column == "feats" and (grid := self._grid):
                unknown = [IGNORE_INDEX] * len(grid.rows)
                by_column[column] = [grid.encode(str(each)) if each else unknown for each in labels]
                continue
            if column == "deprels":
                labels = [label if label in ids else base_relation(str(label)) for label in labels]
            by_column[column] = [ids.get(label or "", IGNORE_INDEX) for label in labels]
        return by_column

    def batch(self, examples: Sequence[Example], device: torch.device) -> Batch:
        """Return the examples as one batch on `device`."""
        words = [word for example in examples for word in example.inputs]
        lengths = torch.tensor([len(example) for example in examples])
        vectors = [
            each for example in examples if (each := self.mixed_vectors(example)) is not None
        ]
        targets = {}
        for column in examples[0].targets:
            ids = [target for example in examples for target in example.targets[column]]
            targets[column] = torch.tensor(ids, device=device)
        return Batch(
            sentences=[example.words for example in examples],
            meanings=[example.meanings for example in examples],
            word_meanings=[word.meaning for word in words],
            word_mask=(torch.arange(int(lengths.max())) < lengths[:, None]).to(device),
            vectors=torch.cat(vectors).to(device, torch.float32) if vectors else None,
            spelling=self._padded_spelling(words).to(device),
            lemma_rule_mask=self._lemma_rule_mask(words).to(device),
            tag_logits=self._tag_logits(words, device),
            given_feats=self._given_feats(words, device),
            targets=targets,
        )

    def mixed_vectors(self, example: Example) -> Tensor | None:
        """Return the vectors of an example's words and meanings as one, if computed ahead."""
        if example.vectors is None or example.meaning_vectors is None:
            return example.vectors
        return example.vectors.lerp(example.meaning_vectors, self._gloss_weight)

    def _tag_logits(self, words: Sequence[WordInput], device: torch.device) -> Tensor | None:
        if not any(word.tag_logits for word in words):
            return None
        logits = np.zeros((len(words), len(self._tag_ids)), dtype=np.float32)
        for row, word in enumerate(words):
            for tag, logit in word.tag_logits:
                if tag in self._tag_ids:
                    logits[row, self._tag_ids[tag]] = logit
        return torch.from_numpy(logits).to(device)

    def _given_feats(self, words: Sequence[WordInput], device: torch.device) -> Tensor | None:
        if not (self._n_pairs and any(word.given_feats for word in words)):
            return None
        given_feats = np.zeros((len(words), self._n_pairs), dtype=np.float32)
        for row, word in enumerate(words):
            for name in word.given_feats:
                for pair, strength in self._named_pairs.get(name, ()):
                    given_feats[row, pair] = max(given_feats[row, pair], strength)
        return torch.from_numpy(given_feats).to(device)

    def _padded_spelling(self, words: Sequence[WordInput]) -> Tensor:
        features = [self._spelling_ids(word.form, word.features) for word in words]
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

    def _known_features(self, word: str, others: tuple[str, ...]) -> list[int]:
        return [
            i
            for i in map(self._feature_ids.get, (*spelling_features(word, self._reading), *others))
            if i
        ]


def _pairs_by_name(pairs: Iterable[str]) -> dict[str, list[tuple[int, float]]]:
    """Return the IDs of the pairs that each pair or value names, and how strongly it does."""
    named: dict[str, list[tuple[int, float]]] = {}
    for number, pair in enumerate(pairs):
        name, _, value = pair.partition("=")
        named.setdefault(pair, []).append((number, 1))
        # A gloss's PL is less likely to mean Number[psor] than Number.
        named.setdefault(value, []).append((number, 0.5 if "[" in name else 1))
    return named
