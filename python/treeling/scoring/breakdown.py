"""This module shows where a parse goes wrong, and how far its scores can be trusted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treeling.corpus import BLANK, Labels, Sentence, scored_relation
from treeling.scoring.agreement import GoldWord
from treeling.scoring.comparison import Treebank, compare
from treeling.scoring.metrics import Score, f1_scores, table

__all__ = ["MAX_CONFUSIONS", "RESAMPLES", "Breakdown", "Confusion", "break_down"]

RESAMPLES = 1000
MAX_CONFUSIONS = 10


class Confusion(NamedTuple):
    """A confusion counts the words that have one label in gold and another in the system."""

    gold: str
    system: str
    words: int


class Breakdown(NamedTuple):
    """A breakdown holds the scores, their confidence intervals, and the errors by label."""

    scores: dict[str, Score]
    intervals: dict[str, tuple[float, float]]
    """95% intervals of UPOS, UAS and LAS, by resampling the gold sentences."""
    relations: dict[str, Score]
    """Without UD's subtypes, the commonest first. A correct word has the right head too."""
    confusions: dict[str, list[Confusion]]
    """The commonest, of "UPOS" and of "DEPREL"."""

    def to_json(self) -> dict[str, object]:
        """Return the breakdown as values that `json` can write."""
        rates = ("precision", "recall", "f1", "correct", "gold", "system")
        return {
            **f1_scores(self.scores),
            "intervals": self.intervals,
            "relations": {
                relation: {rate: getattr(score, rate) for rate in rates}
                for relation, score in self.relations.items()
            },
            "confusions": {
                column: [each._asdict() for each in found]
                for column, found in self.confusions.items()
            },
        }

    def __str__(self) -> str:
        lines = [table(self.scores), "", "95% confidence intervals"]
        for metric, (low, high) in self.intervals.items():
            lines.append(f"{metric:11}{low:6.2f} to {high:6.2f}")
        lines.append("")
        lines.append(
            f"{'Relation':11}{'Gold':>7}{'System':>8}{'Precision':>11}{'Recall':>8}{'F1':>8}"
        )
        for relation, score in self.relations.items():
            counts = f"{score.gold:7}{score.system:8}"
            rates = f"{score.precision:11.2f}{score.recall:8.2f}{score.f1:8.2f}"
            lines.append(f"{relation:11}{counts}{rates}")
        for column, confusions in self.confusions.items():
            if confusions:
                lines += ["", f"{'Gold ' + column:13}{'System':13}{'Words':>5}"]
            for gold, system, words in confusions:
                lines.append(f"{gold:13}{system:13}{words:5}")
        return "\n".join(lines)


def break_down(
    gold: Treebank,
    system: Treebank,
    *,
    partial: bool = False,
    lenient: bool = False,
    labels: Labels = "ud",
) -> Breakdown:
    """Return the scores of `treeling.evaluate` in detail."""
    comparison = compare(gold, system, partial=partial, lenient=lenient, labels=labels)
    scores = comparison.scores()
    gold_words, unaligned = comparison.aligned_words()
    gold_words = [w._replace(relation=scored_relation(w.relation, labels)) for w in gold_words]
    intervals = _intervals(comparison.scored_gold(), gold_words, unaligned)
    tags = [tag for sentence in comparison.system for tag in sentence.upos]
    relations = [
        scored_relation(each, labels) for sentence in comparison.system for each in sentence.deprels
    ]
    wrong_tags, wrong_relations = [], []
    for word in gold_words:
        if word.system_index is None:
            continue
        if word.is_tag_correct is False:
            wrong_tags.append((word.tag, tags[word.system_index]))
        if word.is_relation_correct is False:
            wrong_relations.append((word.relation, relations[word.system_index]))
    return Breakdown(
        scores=scores,
        intervals={metric: interval for metric, interval in intervals if metric in scores},
        relations=_by_relation(gold_words, unaligned, relations) if "LAS" in scores else {},
        confusions={"UPOS": _commonest(wrong_tags), "DEPREL": _commonest(wrong_relations)},
    )


def _commonest(pairs: Iterable[tuple[str, str]]) -> list[Confusion]:
    return [Confusion(*pair, n) for pair, n in Counter(pairs).most_common(MAX_CONFUSIONS)]


def _by_relation(
    gold_words: Sequence[GoldWord], unaligned: Sequence[int], relations: Sequence[str]
) -> dict[str, Score]:
    known = [word for word in gold_words if word.is_arc_correct is not None]
    aligned = [word.system_index for word in known if word.system_index is not None]
    gold = Counter(word.relation for word in known)
    correct = Counter(word.relation for word in known if word.is_arc_correct)
    system = Counter(relations[at] for at in [*aligned, *unaligned])
    names = sorted({*gold, *system} - {BLANK}, key=lambda name: (-gold[name], name))
    return {name: Score(correct[name], gold[name], system[name], None) for name in names}


def _intervals(
    gold: Sequence[Sentence], gold_words: Sequence[GoldWord], unaligned: Sequence[int]
) -> Iterator[tuple[str, tuple[float, float]]]:
    """Return the 95% bootstrap intervals of UPOS, UAS and LAS, by resampling sentences."""
    starts = np.cumsum([0, *map(len, gold[:-1])])
    # A system word that is not aligned counts with the next gold word that is.
    places = np.array(
        [-1 if word.system_index is None else word.system_index for word in gold_words]
    )
    following = np.searchsorted(np.maximum.accumulate(places)[:-1], unaligned)
    n_unaligned = np.bincount(following, minlength=len(places))
    outcomes = np.array(
        [(word.is_tag_correct, word.is_head_correct, word.is_arc_correct) for word in gold_words],
        float,
    )
    n_sides = np.where(places >= 0, 2, 1)  # an aligned word counts for gold and for the system
    counted = np.where(np.isnan(outcomes), 0, n_sides[:, None]) + n_unaligned[:, None]
    # [sentence, metric]: F1 is twice the correct words, over the words of both sides.
    correct, both = (np.add.reduceat(each, starts) for each in (outcomes == 1, counted))
    generator = np.random.default_rng(0)
    samples = []
    for _ in range(RESAMPLES):
        times = np.bincount(
            generator.integers(len(starts), size=len(starts)), minlength=len(starts)
        )
        samples.append(200 * (times @ correct) / np.maximum(times @ both, 1))
    lows, highs = np.sort(samples, axis=0)[[RESAMPLES // 40, -1 - RESAMPLES // 40]].tolist()
    return zip(("UPOS", "UAS", "LAS"), zip(lows, highs, strict=True), strict=True)
