"""A vocabulary holds a model's labels, which this module reads from and writes to sentences."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

from pydantic import Field

from treeling.corpus import BLANK, Sentence, base_relation
from treeling.model.features import ANY_TAG, FeatureGrid, feature_pairs
from treeling.model.lemmas import COPY, LemmaRule, find_rule, lemma_forms
from treeling.model.memory import Memory
from treeling.model.spelling import spelling_features
from treeling.recipes.settings import Column, HeadSettings, Recipe, SpellingSettings, Strict
from treeling.translit import normalize

__all__ = [
    "ASK_AGAIN",
    "ROOT_RELATION",
    "UNKNOWN_RELATION",
    "Label",
    "Vocabulary",
    "are_given",
    "gold_labels",
    "is_annotated",
    "write_labels",
]

ROOT_RELATION = "root"
UNKNOWN_RELATION = "dep"
ASK_AGAIN = "?"  # in FEATS, where a blank may mean "no features"
# So that raw text does not crowd annotated words out of the spelling features.
ANNOTATED_WEIGHT = 10
# Of a form and its lemma together. Finding a rule takes the square of that.
MAX_RULE_LETTERS = 400

Label = str | LemmaRule
Cell = TypeVar("Cell")


def gold_labels(sentence: Sentence, column: Column) -> Sequence[Label | None]:
    """Return each word's label in a column, or None where there is nothing to learn."""
    if column == "feats":
        return _gold_feats(sentence)
    cells = _filled(getattr(sentence, column))
    if column == "lemmas":
        words = zip(lemma_forms(sentence.forms), cells, strict=True)
        return [
            find_rule(form, lemma) if lemma and len(form + lemma) <= MAX_RULE_LETTERS else None
            for form, lemma in words
        ]
    if column == "deprels":
        # `root` follows from the head, and a relation is scored at a known head only.
        return [cell if head else None for head, cell in zip(sentence.heads, cells, strict=True)]
    return cells


def is_annotated(sentence: Sentence, columns: Iterable[Column]) -> bool:
    """Return whether any of these columns has something to learn."""
    cells = (cell for name in columns if name != "deprels" for cell in getattr(sentence, name))
    return any(cell not in (BLANK, None) for cell in cells)


class Vocabulary(Strict):
    """A vocabulary lists a model's spelling features and labels, in the order of their rows.

    A column is here only if the training data filled some of it.
    """

    spelling: tuple[str, ...]
    labels: dict[Column, tuple[Label, ...]]
    has_trees: bool
    # Without a UPOS column, a starting model's tags still feed the context layer.
    hidden_tags: tuple[Label, ...] = ()
    # By UPOS, each whole FEATS that was seen. If there are any, the labels of FEATS are its pairs.
    bundles: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    memory: Memory = Memory()
    # With labels other than UD's, the relation that the treebank gives its roots; else empty.
    own_root: str = ""
    tags_meanings: bool = False  # whether the network has the starter's meaning tagger

    @cached_property
    def feature_grid(self) -> FeatureGrid | None:
        """The layout of the features and their values, if FEATS is predicted by feature."""
        return FeatureGrid(map(str, self.labels["feats"])) if self.bundles else None

    @property
    def columns(self) -> list[Column]:
        """The columns that the model fills."""
        columns = list(self.labels)
        if self.memory.inflections:
            columns.append("lemmas")
        return [*columns, "heads"] if self.has_trees else columns

    @property
    def guessed_tags(self) -> tuple[Label, ...]:
        """The UPOS tags that the early tagger, below the BiLSTM, chooses from."""
        return self.labels.get("upos", self.hidden_tags)

    @property
    def default_relations(self) -> tuple[str, str]:
        """The relation of the root, and that of a word for which none was chosen."""
        if self.own_root:
            return self.own_root, str(self.labels.get("deprels", [BLANK])[0])
        return ROOT_RELATION, UNKNOWN_RELATION

    @classmethod
    def collect(
        cls,
        sentences: Sequence[Sentence],
        recipe: Recipe,
        raw: Iterable[Sentence] = (),
        other_features: Iterable[str] = (),
    ) -> Self:
        """Return the vocabulary of training data, commonest first.

        `raw` adds spelling features. So do `other_features`, which are those of glosses and
        entries, once for each annotated word that has them.
        """
        has_heads = any(is_annotated(sentence, ["heads"]) for sentence in sentences)
        labels, bundles = _labels_by_frequency(sentences, recipe.heads), {}
        if recipe.heads.morphology_size and "feats" in labels:
            pairs = {pair for feats in labels["feats"] for pair in feature_pairs(str(feats))}
            labels["feats"], bundles = tuple(sorted(pairs)), _bundles_by_tag(sentences)
        return cls(
            spelling=_commonest_features(
                sentences, raw, other_features, recipe.spelling, recipe.encoder.reading
            ),
            labels=labels,
            bundles=bundles,
            has_trees="heads" in recipe.heads.columns and has_heads,
            own_root=_commonest_root(sentences) if recipe.labels.scheme == "own" else "",
        )


def _commonest_root(sentences: Iterable[Sentence]) -> str:
    cells = (pair for each in sentences for pair in zip(each.heads, each.deprels, strict=True))
    counts = Counter(relation for head, relation in cells if head == 0 and relation != BLANK)
    return max(counts, key=counts.__getitem__, default=BLANK)


def _labels_by_frequency(
    sentences: Sequence[Sentence], settings: HeadSettings
) -> dict[Column, tuple[Label, ...]]:
    labels: dict[Column, tuple[Label, ...]] = {}
    for column in settings.columns:
        if column == "heads":
            continue
        counts = Counter(label for s in sentences for label in gold_labels(s, column) if label)
        if not counts or (column == "feats" and {*counts} == {BLANK}):
            continue
        if column == "lemmas":
            counts[COPY] += 1  # so that some rule fits every form
        if column == "deprels" and not settings.subtypes:
            counts = Counter(base_relation(str(label)) for label in counts.elements())
        labels[column] = tuple(label for label, _ in counts.most_common())
    return labels


def _bundles_by_tag(sentences: Iterable[Sentence]) -> dict[str, tuple[str, ...]]:
    bundles = defaultdict(set)
    for sentence in sentences:
        for tag, feats in zip(_filled(sentence.upos), _gold_feats(sentence), strict=True):
            if feats:
                bundles[tag or ANY_TAG].add(feats)
    return {tag: tuple(sorted(bundles[tag])) for tag in sorted(bundles)}


def _commonest_features(
    annotated: Iterable[Sentence],
    raw: Iterable[Sentence],
    others: Iterable[str],
    settings: SpellingSettings,
    reading: int,
) -> tuple[str, ...]:
    if not settings.size:
        return ()
    words = Counter(word for sentence in raw for word in normalize(sentence.forms, reading))
    for sentence in annotated:
        for word in normalize(sentence.forms, reading):
            words[word] += ANNOTATED_WEIGHT
    features: Counter[str] = Counter()
    for word, count in words.items():
        features.update(dict.fromkeys(spelling_features(word, reading), count))
    for feature in others:
        features[feature] += ANNOTATED_WEIGHT
    if reading > 1:  # so that ties are not cut by the text's order, as in format 1's checkpoints
        features = Counter(dict(sorted(features.items())))
    return tuple(feature for feature, _ in features.most_common(settings.max_features))


def write_labels(
    sentence: Sentence,
    predicted: Mapping[str, Sequence[Any]],
    vocabulary: Vocabulary,
    *,
    keep: bool = False,
) -> Sentence:
    """Return the sentence with the predicted labels in all cells, or with `keep` the blank ones.

    A column that was never learned comes out blank. A label is an ID, or a head's position, or
    for FEATS by feature the places of the values.
    """
    forms = lemma_forms(sentence.forms)
    unknown = [None] * len(forms)

    def cells(column: Column, default: str = BLANK) -> list[str]:
        if column == "feats" and (grid := vocabulary.feature_grid):
            return [*map(grid.decode, predicted[column])]
        labels = (
            default if number is None else vocabulary.labels[column][number]
            for number in predicted.get(column, unknown)
        )
        return [
            label.apply(form) if isinstance(label, LemmaRule) else label
            for label, form in zip(labels, forms, strict=True)
        ]

    def merged(column: Column, new: Sequence[Cell]) -> list[Cell]:
        if not keep:
            return [*new]
        choices = zip(are_given(sentence, column), getattr(sentence, column), new, strict=True)
        return [old if is_given else cell for is_given, old, cell in choices]

    heads = merged("heads", predicted.get("heads", unknown))
    root, unchosen = vocabulary.default_relations
    relations = cells("deprels", unchosen if vocabulary.has_trees else BLANK)
    rooted = [root if h == 0 else r for h, r in zip(heads, relations, strict=True)]
    return sentence.annotated(
        lemmas=merged("lemmas", cells("lemmas")),
        upos=merged("upos", cells("upos")),
        xpos=merged("xpos", cells("xpos")),
        feats=merged("feats", cells("feats")),
        heads=heads,
        deprels=merged("deprels", rooted),
        keep_graph=keep,
    )


def are_given(sentence: Sentence, column: Column) -> list[bool]:
    """Return, for each word, whether this column is annotated."""
    if column == "feats":
        return [feats is not None for feats in _gold_feats(sentence)]
    return [cell not in (None, BLANK) for cell in getattr(sentence, column)]


def _filled(cells: Iterable[str]) -> list[str | None]:
    return [None if cell == BLANK else unicodedata.normalize("NFC", cell) for cell in cells]


def _gold_feats(sentence: Sentence) -> list[str | None]:
    """Return each word's FEATS. A blank one means "no features" where the annotator has been."""
    if all(feats == BLANK for feats in sentence.feats):
        return [None] * len(sentence)
    is_tagged = any(upos != BLANK for upos in sentence.upos)
    return [
        None
        if feats == ASK_AGAIN or (is_tagged and upos == feats == BLANK)
        else _in_ud_order(feats)
        for upos, feats in zip(sentence.upos, sentence.feats, strict=True)
    ]


def _in_ud_order(feats: str) -> str:
    def sort_values(feature: str) -> str:
        name, equals, values = feature.partition("=")
        return name + equals + ",".join(sorted(values.split(","), key=str.lower))

    return "|".join(sorted(map(sort_values, feats.split("|")), key=str.lower))
