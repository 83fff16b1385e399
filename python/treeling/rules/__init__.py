"""The rules that a treebank obeys: UD's own, and its inventory. Nothing here imports torch."""

from treeling.rules.treebank import RULE_NAMES, Rules, Violation, are_ud_labels

__all__ = ["RULE_NAMES", "Rules", "Violation", "are_ud_labels"]
