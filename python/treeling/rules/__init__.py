"""A treebank obeys UD's rules and keeps to its own inventory. Nothing here imports torch."""

from treeling.rules.treebank import RULE_NAMES, Rules, Violation, are_ud_labels

__all__ = ["RULE_NAMES", "Rules", "Violation", "are_ud_labels"]
