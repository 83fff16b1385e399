"""Where a parse goes wrong, and how far its scores can be trusted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treeling.corpus import BLANK, Sentence, base_relation
from treeling.scoring import GoldWord, Score, Treebank, compare, f1_scores, table

RESAMPLES = 1000
MOST_CONFUSIONS = 10


class Confusion(NamedTuple):
    gold: str
    system: str
    words: int


class Breakdown(NamedTuple):
    scores: dict[str, Score]
    intervals: dict[str, tuple[float, float]]
    """95% intervals of UPOS, UAS and LAS, by resampling the gold sentences."""
    relations: dict[str, Score]
    """Without subtypes, the commonest first. A correct word has the right head too."""
    confusions: dict[str, list[Confusion]]
    """The commonest, of "UPOS" and of "DEPREL"."""

    def to_json(self) -> dict[str, object]:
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
        lines += (f"{m:11}{low:6.2f} to {high:6.2f}" for m, (low, high) in self.intervals.items())
        lines += [
            "",
            f"{'Relation':11}{'Gold':>7}{'System':>8}{'Precision':>11}{'Recall':>8}{'F1':>8}",
        ]
        lines += (
            f"{name:11}{s.gold:7}{s.system:8}{s.precision:11.2f}{s.recall:8.2f}{s.f1:8.2f}"
            for name, s in self.relations.items()
        )
        for column, found in self.confusions.items():
            lines += ["", f"{'Gold ' + column:13}{'System':13}{'Words':>5}"] if found else []
            lines += (f"{gold:13}{system:13}{words:5}" for gold, system, words in found)
        return "\n".join(lines)


def break_down(
    gold: Treebank, system: Treebank, *, partial: bool = False, lenient: bool = False
) -> Breakdown:
    """`treeling.evaluate` in detail."""
    comparison = compare(gold, system, partial=partial, lenient=lenient)
    scores = comparison.scores()
    gold_words, unaligned = comparison.aligned_words()
    intervals = _intervals(comparison.scored_gold(), gold_words, unaligned)
    tags = [tag for sentence in comparison.system for tag in sentence.upos]
    relations = [base_relation(each) for sentence in comparison.system for each in sentence.deprels]
    aligned = [(word, word.system_index) for word in gold_words if word.system_index is not None]
    return Breakdown(
        scores,
        {m: ends for m, ends in intervals if m in scores},
        _by_relation(gold_words, unaligned, relations) if "LAS" in scores else {},
        {
            "UPOS": _commonest((w.tag, tags[at]) for w, at in aligned if w.is_tag_correct is False),
            "DEPREL": _commonest(
                (base_relation(w.relation), relations[at])
                for w, at in aligned
                if w.is_relation_correct is False
            ),
        },
    )


def _commonest(pairs: Iterable[tuple[str, str]]) -> list[Confusion]:
    return [Confusion(*pair, n) for pair, n in Counter(pairs).most_common(MOST_CONFUSIONS)]


def _by_relation(
    gold_words: Sequence[GoldWord], unaligned: Sequence[int], relations: Sequence[str]
) -> dict[str, Score]:
    known = [word for word in gold_words if word.is_arc_correct is not None]
    aligned = [word.system_index for word in known if word.system_index is not None]
    gold = Counter(base_relation(word.relation) for word in known)
    correct = Counter(base_relation(word.relation) for word in known if word.is_arc_correct)
    system = Counter(relations[at] for at in [*aligned, *unaligned])
    names = sorted({*gold, *system} - {BLANK}, key=lambda name: (-gold[name], name))
    return {name: Score(correct[name], gold[name], system[name], None) for name in names}


def _intervals(
    gold: Sequence[Sentence], gold_words: Sequence[GoldWord], unaligned: Sequence[int]
) -> Iterator[tuple[str, tuple[float, float]]]:
    starts = np.cumsum([0, *map(len, gold[:-1])])
    # A system word without a partner counts with the next gold word that has one.
    places = np.array(
        [-1 if word.system_index is None else word.system_index for word in gold_words]
    )
    following = np.searchsorted(np.maximum.accumulate(places)[:-1], unaligned)
    n_unaligned = np.bincount(following, minlength=len(places))
    outcomes = np.array(
        [(word.is_tag_correct, word.is_head_correct, word.is_arc_correct) for word in gold_words],
        float,
    )
    counted = ~np.isnan(outcomes) * (1 + (places >= 0))[:, None] + n_unaligned[:, None]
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
