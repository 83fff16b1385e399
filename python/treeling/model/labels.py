"""The labels that a model knows, and those that it reads from and writes to a sentence."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Self, TypeVar

from treeling.corpus import BLANK, Sentence, base_relation
from treeling.model.lemmas import COPY, LemmaRule, find_rule, rule_inputs
from treeling.model.spelling import spelling_features
from treeling.recipes.settings import Column, Recipe, Strict
from treeling.translit import normalize

ROOT_RELATION = "root"
UNKNOWN_RELATION = "dep"
# So that raw text does not crowd annotated words out of the spelling features.
ANNOTATED_WEIGHT = 10
# Of a form and its lemma together. Finding a rule takes the square of that.
MAX_RULE_LETTERS = 400

Label = str | LemmaRule
Cell = TypeVar("Cell")


def gold_labels(sentence: Sentence, column: Column) -> Sequence[Label | None]:
    """Each word's label; None where there is nothing to learn."""
    if column == "feats":
        return _gold_feats(sentence)
    cells = _filled(getattr(sentence, column))
    if column == "lemmas":
        words = zip(rule_inputs(sentence.forms), cells, strict=True)
        return [
            find_rule(form, lemma) if lemma and len(form + lemma) <= MAX_RULE_LETTERS else None
            for form, lemma in words
        ]
    if column == "deprels":
        # `root` follows from the head, and a relation is scored at a known head only.
        return [cell if head else None for head, cell in zip(sentence.heads, cells, strict=True)]
    return cells


def is_annotated(sentence: Sentence, columns: Iterable[Column]) -> bool:
    """Whether any of these columns has something to learn."""
    cells = (cell for name in columns if name != "deprels" for cell in getattr(sentence, name))
    return any(cell not in (BLANK, None) for cell in cells)


class Vocabulary(Strict):
    """A column is here only if the training data filled some of it. Common labels come first."""

    spelling: tuple[str, ...]
    labels: dict[Column, tuple[Label, ...]]
    has_trees: bool
    # Without a UPOS column, a starting model's tags still feed the context layer.
    hidden_tags: tuple[Label, ...] = ()

    @property
    def guessed_tags(self) -> tuple[Label, ...]:
        return self.labels.get("upos", self.hidden_tags)

    @classmethod
    def collect(
        cls, sentences: Sequence[Sentence], recipe: Recipe, raw: Iterable[Sentence] = ()
    ) -> Self:
        """`raw` adds to the spelling features only."""
        columns = recipe.heads.columns
        seen: dict[Column, Counter[Label]] = {}
        for column in columns:
            if column != "heads":
                labels = (label for s in sentences for label in gold_labels(s, column) if label)
                seen |= {column: counts} if (counts := Counter(labels)) else {}
        if "lemmas" in seen:
            seen["lemmas"][COPY] += 1  # so that some rule fits every form
        if "deprels" in seen and not recipe.heads.subtypes:
            seen["deprels"] = Counter(
                base_relation(str(each)) for each in seen["deprels"].elements()
            )
        words = Counter(word for sentence in raw for word in normalize(sentence.forms))
        for sentence in sentences:
            for word in normalize(sentence.forms):
                words[word] += ANNOTATED_WEIGHT
        features: Counter[str] = Counter()
        for word, count in words.items():
            features.update(dict.fromkeys(spelling_features(word), count))
        max_features = recipe.spelling.max_features if recipe.spelling.size else 0
        return cls(
            spelling=tuple(feature for feature, _ in features.most_common(max_features)),
            labels={column: tuple(dict(labels.most_common())) for column, labels in seen.items()},
            has_trees="heads" in columns and any(is_annotated(s, ["heads"]) for s in sentences),
        )


def write_labels(
    sentence: Sentence,
    predicted: Mapping[str, Sequence[int | None]],
    vocabulary: Vocabulary,
    *,
    keep: bool = False,
) -> Sentence:
    """Replace all of a sentence's annotation, or with `keep` fill in the rest of it.

    A column that was never learned comes out blank.
    """
    forms = rule_inputs(sentence.forms)
    unknown = [None] * len(forms)

    def cells(column: Column, default: str = BLANK) -> list[str]:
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
    relations = cells("deprels", UNKNOWN_RELATION if vocabulary.has_trees else BLANK)
    rooted = [ROOT_RELATION if h == 0 else r for h, r in zip(heads, relations, strict=True)]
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
    """Which words have this column annotated."""
    cells = _gold_feats(sentence) if column == "feats" else getattr(sentence, column)
    blanks = (None,) if column == "feats" else (None, BLANK)
    return [cell not in blanks for cell in cells]


def _filled(cells: Iterable[str]) -> list[str | None]:
    return [None if cell == BLANK else unicodedata.normalize("NFC", cell) for cell in cells]


def _gold_feats(sentence: Sentence) -> list[str | None]:
    """Blank FEATS also means "no features": it is a label where the annotator has been."""
    if all(feats == BLANK for feats in sentence.feats):
        return [None] * len(sentence)
    is_tagged = any(upos != BLANK for upos in sentence.upos)
    return [
        None if is_tagged and upos == feats == BLANK else _in_ud_order(feats)
        for upos, feats in zip(sentence.upos, sentence.feats, strict=True)
    ]


def _in_ud_order(feats: str) -> str:
    def sort_values(feature: str) -> str:
        name, equals, values = feature.partition("=")
        return name + equals + ",".join(sorted(values.split(","), key=str.lower))

    return "|".join(sorted(map(sort_values, feats.split("|")), key=str.lower))
