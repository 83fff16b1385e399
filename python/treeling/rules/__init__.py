"""The rules that a treebank obeys: UD's own, and its inventory. Nothing here imports torch."""

from treeling.rules.checking import RULE_NAMES, Rules, Violation

__all__ = ["RULE_NAMES", "Rules", "Violation"]
