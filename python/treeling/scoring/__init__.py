"""This package computes the metrics of the CoNLL 2018 shared task."""

from treeling.scoring.agreement import ROOT, GoldWord, word_agreement
from treeling.scoring.comparison import Comparison, Treebank, compare, open_treebank
from treeling.scoring.evaluation import evaluate, score, score_by_collapse
from treeling.scoring.metrics import Score, f1_scores, table

__all__ = [
    "ROOT",
    "Comparison",
    "GoldWord",
    "Score",
    "Treebank",
    "compare",
    "evaluate",
    "f1_scores",
    "open_treebank",
    "score",
    "score_by_collapse",
    "table",
    "word_agreement",
]
