"""The rule decoder chooses tags, heads and relations together, within a treebank's rules."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from treeling import _core, decode
from treeling.corpus import BLANK, Sentence, base_relation
from treeling.corpus.confidence import Confidence
from treeling.model.arc_prior import ArcPrior
from treeling.model.constraints import Constraints, Part
from treeling.model.decoding import DecodedBatch, constrained_arcs, with_other_columns
from treeling.model.examples import IGNORE_INDEX
from treeling.model.labels import Vocabulary, are_given
from treeling.model.scores import Scores
from treeling.recipes.settings import Column
from treeling.rules import RULE_NAMES, Rules, are_ud_labels
from treeling.rules.morphology import Morphology, is_read_by_rules

__all__ = ["RuleDecoder"]


class Weights(NamedTuple):
    """The weights say how much each kind of score counts beside the arcs' logits."""

    relation: float
    tag: float
    distance: float  # of an arc's log length


# All of these were chosen on dev. Without a prior, a tag that clashes with its relation is so much
# the likelier to be right that only a near tie changes it.
WITH_PRIOR = Weights(relation=1.25, tag=3.0, distance=0.0)
WITHOUT_PRIOR = Weights(relation=0.8, tag=1000.0, distance=0.3)
SCORED_HEADS = 3  # for each word, the heads under which its relations are scored
# A word is looked up among those only if it has at least this log probability of being one.
MIN_MEMBER_SCORE = -4.0
UNKNOWN_RELATION_LOGIT = -30.0


class Candidates(NamedTuple):
    """The search chooses from these scores. Each arc's includes that of its best relation."""

    arcs: Tensor | None  # [sentence, dependent, head]
    heads: Tensor  # [words, k]: the heads under which relations were scored, never ROOT
    relations: Tensor  # [words, k, relations], where the best is 0

    def relations_under(self, heads: Tensor) -> Tensor:
        """Return [words, relations] for heads [words]. The best head stands for unscored ones."""
        place = (self.heads == heads[:, None]).byte().argmax(1)
        return self.relations[torch.arange(len(heads)), place]


class RuleDecoder:
    """This is the decoder of one model. Whatever the network's device, it searches on the CPU."""

    def __init__(self, vocabulary: Vocabulary, rules: Rules) -> None:
        self.vocabulary = vocabulary
        tags = [*map(str, vocabulary.labels.get("upos", ()))]
        relations = [*map(str, vocabulary.labels.get("deprels", ()))]
        if vocabulary.own_root or not are_ud_labels(tags, relations):
            rules = rules.model_copy(update={"off": RULE_NAMES})
        self.rules = rules
        self.search = _core.rules.Search(rules.off, tags, relations)
        self.morphology = Morphology(rules, has_feats="feats" in vocabulary.labels)
        feats = map(str, vocabulary.labels.get("feats", ()))
        self.reads_feats = any(map(is_read_by_rules, feats))
        self.prior = ArcPrior(rules.arcs, tags, relations) if rules.arcs and relations else None
        self.weights = WITH_PRIOR if self.prior else WITHOUT_PRIOR
        self.unused = [*map(relations.index, rules.unused_relations(relations))]
        self.auxiliary = [i for i, tag in enumerate(tags) if tag == "AUX"]
        self.copula = [i for i, label in enumerate(relations) if base_relation(label) == "cop"]

    def decode(
        self, scores: Scores, parts: Sequence[Part], constraints: Constraints | None = None
    ) -> DecodedBatch:
        """Return a likely analysis of a batch that breaks no rule, unless its given cells do.

        A relation's ID may be one past the last, for `dep` in a model that lacks it. The logits are
        the network's own, except that those of relations include the treebank's habits.
        """
        words = _Words(scores.word_mask.cpu(), parts)
        tags = self._tag_scores(scores, words, constraints)
        arc_logits = constrained_arcs(scores, constraints)
        candidates = self._candidates(scores, arc_logits, tags, words, constraints)

        heads = relations = upos = torch.zeros_like(words.positions)
        if candidates.arcs is not None:
            heads = decode.mst(candidates.arcs, words.mask.sum(1))[:, 1:][words.mask]
        if scores.score_relations:
            relations = candidates.relations_under(heads).argmax(1)
        if tags.size(1):
            best, upos = tags.max(1)
            tags = self.weights.tag * (tags - best[:, None])

        chosen = self.search.run(
            parts,
            *self._feats(scores, upos, parts),
            torch.stack([heads, relations, upos], 1).numpy(),
            None if candidates.arcs is None else candidates.arcs.numpy(),
            candidates.heads.numpy(),
            candidates.relations.numpy(),
            tags.numpy(),
        )
        heads, relations, upos = torch.from_numpy(chosen).to(scores.word_mask.device).T
        is_learned = {"heads": arc_logits is not None, "deprels": scores.score_relations}
        is_learned["upos"] = "upos" in scores.tags
        columns = {"heads": heads, "deprels": relations, "upos": upos}
        labels = {column: ids for column, ids in columns.items() if is_learned[column]}
        label_logits = dict(scores.tags)
        if scores.score_relations:
            logits = candidates.relations_under(heads.cpu()) / self.weights.relation
            logits = functional.pad(logits, (0, 1), value=UNKNOWN_RELATION_LOGIT)
            label_logits["deprels"] = logits.to(heads.device)
        return with_other_columns(
            DecodedBatch(labels, label_logits, arc_logits), scores, constraints
        )

    def fit_morphology(
        self, parsed: Sentence, confidence: Confidence, kept: Sentence | None
    ) -> tuple[Sentence, Confidence]:
        """Return a parse with the lemmas and features that its tags and relations call for.

        Such a cell is as sure as the word's tag. What `kept` has filled stays.
        """
        for (name, word), cell in self.morphology.fitted_cells(parsed).items():
            column: Column = "lemmas" if name == "lemmas" else "feats"
            cells = getattr(parsed, column)
            if cells[word] == cell or (kept is not None and are_given(kept, column)[word]):
                continue
            cells[word] = cell
            parsed = parsed.annotated(**{name: cells}, keep_graph=True)
            if column in confidence:
                probabilities = [*confidence[column]]
                probabilities[word] = confidence["upos"][word] if "upos" in confidence else None
                confidence = {**confidence, column: probabilities}
        return parsed, confidence

    def _tag_scores(
        self, scores: Scores, words: "_Words", constraints: Constraints | None
    ) -> Tensor:
        """Return log probabilities [words, tags] that respect given tags and the auxiliaries."""
        if "upos" not in scores.tags:
            return torch.zeros(len(words.positions), 0)
        tags = scores.tags["upos"].float().cpu().log_softmax(1)
        surprise, lemma_of = self.rules.auxiliaries.surprise, self.morphology.auxiliary_lemma
        if _penalise_new_members(tags[:, None], self.auxiliary, words, surprise, lemma_of):
            tags = tags.log_softmax(1)
        if constraints is not None:
            tags = _forced(tags[:, None], constraints.upos.cpu())[:, 0].log_softmax(1)
        return tags

    def _candidates(
        self,
        scores: Scores,
        arc_logits: Tensor | None,
        tags: Tensor,
        words: "_Words",
        constraints: Constraints | None,
    ) -> Candidates:
        heads = torch.zeros(len(tags), 0, dtype=torch.long)
        if arc_logits is None:
            return Candidates(None, heads, torch.zeros(len(tags), 0, 0))
        arcs = arc_logits.float().cpu() - self.weights.distance * _log_distances(arc_logits.size(1))
        if scores.score_relations is None:
            return Candidates(arcs, heads, torch.zeros(len(tags), 0, 0))

        by_word = arcs[words.sentences, words.positions]  # [words, head]
        best, heads = by_word[:, 1:].topk(min(SCORED_HEADS, by_word.size(1) - 1))
        # Where there are too few heads the first is repeated, so that padding never counts.
        heads = 1 + heads.where(best.isfinite(), heads[:, :1] * best[:, :1].isfinite())
        relations = scores.score_relations(heads.to(arc_logits.device)).float().cpu()
        if self.unused:
            relations[..., self.unused] = -torch.inf
        relations = relations.log_softmax(2)
        surprise, lemma_of = self.rules.copulas.surprise, self.morphology.copula_lemma
        _penalise_new_members(relations, self.copula, words, surprise, lemma_of)
        relations *= self.weights.relation
        of_root = torch.zeros(len(heads))
        if self.prior:
            probabilities = tags.exp() if tags.size(1) else torch.ones(len(tags), 1)
            head_tags, offsets = probabilities[words.at(heads)], heads - words.positions[:, None]
            of_arcs, of_root = self.prior.arc_scores(probabilities, head_tags, offsets)
            relations += of_arcs
        if constraints is not None:
            relations = _forced(
                relations.clamp(min=UNKNOWN_RELATION_LOGIT), constraints.deprels.cpu()
            )

        best = relations.amax(2)
        worst = best.amin(1, keepdim=True)  # which stands for the heads that were not scored
        added = torch.zeros_like(by_word).scatter_(1, heads, best - worst)
        added[:, 0] = of_root - worst[:, 0]
        arcs[words.sentences, words.positions] = by_word + added
        return Candidates(arcs, heads, relations - best[..., None])

    def _predicted_feats(self, scores: Scores, upos: Tensor) -> list[str]:
        """Return each word's FEATS under these tags, or at least the pairs that a rule reads."""
        if not self.reads_feats:
            return [BLANK] * len(upos)
        grid = self.vocabulary.feature_grid
        if grid is None:
            labels = [*map(str, self.vocabulary.labels["feats"])]
            return [labels[number] for number in scores.tags["feats"].argmax(1).tolist()]
        if "upos" not in scores.tags:
            upos = torch.full_like(upos, IGNORE_INDEX)
        logits = scores.score_by_upos["feats"](upos.to(scores.word_mask.device))
        rows = [row for row, pairs in enumerate(grid.rows) if any(map(is_read_by_rules, pairs))]
        chosen = logits[:, rows].argmax(2).cpu()  # [words, rows]
        cells = [BLANK] * len(upos)
        for word, row in chosen.nonzero().tolist():
            cells[word] += "|" + grid.rows[rows[row]][int(chosen[word, row])]
        return cells

    def _feats(
        self, scores: Scores, upos: Tensor, parts: Sequence[Part]
    ) -> tuple[list[str], list[bool]]:
        """Return each word's FEATS, given or else predicted, and whether it is given."""
        cells, flags = self._predicted_feats(scores, upos), [False] * len(upos)
        at = 0
        for sentence, start, end, keep in parts:
            if keep:
                pairs = [*zip(sentence.feats, are_given(sentence, "feats"), strict=True)]
                for word, (cell, is_given) in enumerate(pairs[start:end], at):
                    if is_given:
                        cells[word], flags[word] = cell, True
            at += end - start
        return cells, flags


class _Words:
    """This says where the words of a batch stand."""

    def __init__(self, mask: Tensor, parts: Sequence[Part]) -> None:
        self.mask, self.parts = mask, parts
        self.sentences, indices = mask.nonzero().T
        self.positions = indices + 1

    def at(self, positions: Tensor) -> Tensor:
        """Return the index of the word at each of `positions` [words, k] in a word's sentence."""
        first: Tensor = torch.arange(len(self.positions)) - self.positions + 1
        return first[:, None] + (positions - 1).clamp(min=0)

    def forms(self, indices: Tensor) -> list[str]:
        """Return the forms of some words."""
        places = zip(
            self.sentences[indices].tolist(), self.positions[indices].tolist(), strict=True
        )
        by_part: dict[int, list[str]] = {}
        forms = []
        for number, position in places:
            sentence, start, _, _ = self.parts[number]
            if number not in by_part:
                by_part[number] = sentence.forms
            forms.append(by_part[number][start + position - 1])
        return forms


def _penalise_new_members(
    scores: Tensor,
    labels: list[int],
    words: _Words,
    surprise: float,
    lemma_of: Callable[[str], str | None],
) -> bool:
    """Lower `scores` [words, k, labels] of a closed class's labels, for words that are not in it.

    Return whether there may have been any.
    """
    if not (labels and surprise):
        return False
    plausible = (scores[..., labels].amax((1, 2)) > MIN_MEMBER_SCORE).nonzero()[:, 0]
    is_new = torch.ones(len(scores), 1, 1)
    is_new[plausible, 0, 0] = torch.tensor([float(not lemma_of(f)) for f in words.forms(plausible)])
    scores[..., labels] -= surprise * is_new
    return True


def _forced(scores: Tensor, given: Tensor) -> Tensor:
    """Return `scores` [words, k, labels] with -inf for all labels but the `given` ones [words]."""
    is_other = (given != IGNORE_INDEX)[:, None] & (given[:, None] != torch.arange(scores.size(2)))
    return scores.masked_fill(is_other[:, None], -torch.inf)


def _log_distances(size: int) -> Tensor:
    """Return the log of each arc's length, as [dependent, head]. It is 0 for arcs from ROOT."""
    position = torch.arange(size)
    return (position[:, None] - position).abs().clamp(min=1).log() * (position > 0)
