"""Constraints are the annotation that a person has given, and that a parse must keep."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor

from treeling.corpus import BLANK, MAX_WORDS, Sentence, base_relation
from treeling.errors import InputError
from treeling.model.examples import IGNORE_INDEX, Featurizer
from treeling.model.labels import ROOT_RELATION, UNKNOWN_RELATION
from treeling.rules import are_ud_labels

__all__ = ["NOT_ROOT", "Constraints", "Part", "check_given", "with_ud_root"]

NOT_ROOT = -1
MAX_LISTED_PROBLEMS = 50


class Part(NamedTuple):
    """A part is the words that are parsed together: a whole sentence, unless it is very long."""

    sentence: Sentence
    start: int
    end: int
    keep: bool  # whether the sentence's filled cells stay


class Constraints(NamedTuple):
    """These are the given cells of a sentence or a batch. IGNORE_INDEX leaves a cell free."""

    heads: Tensor  # [words]: a position, 0 for ROOT, or NOT_ROOT for any other than ROOT
    upos: Tensor  # [words]: label IDs
    deprels: Tensor  # [words]: label IDs

    @classmethod
    def empty(cls, n_words: int) -> Self:
        """Return constraints that allow every analysis."""
        free = torch.full((n_words,), IGNORE_INDEX)
        return cls(heads=free, upos=free, deprels=free)

    @classmethod
    def of_tree(cls, sentence: Sentence) -> Self:
        """Return the constraints that keep a sentence's arcs, and nothing else."""
        return cls.empty(len(sentence))._replace(heads=torch.tensor(_given_heads(sentence)))

    @classmethod
    def of_filled_cells(cls, sentence: Sentence, featurizer: Featurizer) -> Self:
        """Return the constraints that keep a sentence's arcs, and its labels that the model has."""
        labels = featurizer.label_ids(sentence, ["upos"])
        if any(relation != BLANK for relation in sentence.deprels):
            # Only a word with a head has its relation read as a label.
            attached = sentence.annotated(heads=[1] * len(sentence))
            labels |= featurizer.label_ids(attached, ["deprels"])
        given = {column: torch.tensor(ids) for column, ids in labels.items()}
        return cls.of_tree(sentence)._replace(**given)

    @classmethod
    def batch(cls, sentences: Sequence[Self], device: torch.device) -> Self:
        """Return the constraints of several sentences as one, in the order of a batch's words."""
        return cls(*(torch.cat(column).to(device) for column in zip(*sentences, strict=True)))

    def of_part(self, part: Part) -> Self:
        """Return the constraints of some of the words. Only a whole sentence keeps its arcs."""
        if part.end - part.start == len(self.heads):
            return self
        upos, deprels = self.upos[part.start : part.end], self.deprels[part.start : part.end]
        return self.empty(len(upos))._replace(upos=upos, deprels=deprels)


def with_ud_root(sentence: Sentence, own_root: str) -> Sentence:
    """Return a sentence as its constraints are read, given its model's `Vocabulary.own_root`.

    Beside a head, a relation of the user's own says nothing more about the tree.
    """
    if not own_root:
        return sentence
    relations = [BLANK] * len(sentence)
    for word, (head, relation) in enumerate(zip(sentence.heads, sentence.deprels, strict=True)):
        if head is None and relation != BLANK:
            relations[word] = ROOT_RELATION if relation == own_root else UNKNOWN_RELATION
    return sentence.annotated(deprels=relations)


def check_given(sentences: Iterable[Sentence], name: str, own_root: str) -> None:
    """Raise an InputError that lists the arcs of the file `name` that no tree can keep."""
    problems, advice = [], ""
    for sentence in sentences:
        faults = with_ud_root(sentence, own_root).arc_problems()
        if faults and not own_root and not are_ud_labels((), set(sentence.deprels) - {BLANK}):
            advice = "\nTo keep labels other than UD's, use a model trained with --labels own."
        problems += faults
        if len(sentence) > MAX_WORDS and set(_given_heads(sentence)) != {IGNORE_INDEX}:
            problems.append(
                f"line {sentence.line}: the sentence has over {MAX_WORDS} words. Split it."
            )
    if problems:
        listed = (f"{name}, {problem}" for problem in problems[:MAX_LISTED_PROBLEMS])
        raise InputError("\n".join(listed) + advice)


def _given_heads(sentence: Sentence) -> list[int]:
    """Return each word's head, if given. A relation with no head says whether that is ROOT."""

    def by_relation(relation: str) -> int:
        if relation == BLANK:
            return IGNORE_INDEX
        return 0 if base_relation(relation) == ROOT_RELATION else NOT_ROOT

    cells = zip(sentence.heads, sentence.deprels, strict=True)
    return [by_relation(relation) if head is None else head for head, relation in cells]
