"""This module draws trees as text."""

from collections.abc import Iterator

from treeling import corpus
from treeling.view.trees import Tree, Word, is_right_to_left

__all__ = ["SHADES", "draw_text"]

SHADES = "░▒▓█"


def draw_text(tree: Tree) -> str:
    """Return one word a line, each indented under its head. Words outside the tree come last."""
    lines = [f"# {tree.name}"] if tree.name else []
    lines += (f"# ‘{_isolated(translation)}’" for translation in tree.translations)
    for index, branch in _walk([word.arc.head for word in tree.words]):
        lines.append(branch + "  ".join(_cells(index + 1, tree.words[index])))
    return "\n".join(lines)


def _cells(number: int, word: Word) -> Iterator[str]:
    yield word.arc.relation + _shade(word.arc_confidence)
    yield f"{number} {_isolated(word.form)}"
    if word.latin:
        yield f"({word.latin})"
    if word.gloss:
        yield f"‘{_isolated(word.gloss)}’"
    if word.lemma:
        yield f"<{_isolated(word.lemma)}>{_shade(word.lemma_confidence)}"
    yield word.tag + _shade(word.tag_confidence)
    if word.features:
        yield "|".join(word.features) + _shade(word.features_confidence)
    gold = [word.gold_tag] if word.gold_tag else []
    if arc := word.gold_arc:
        gold.append(arc.relation + ("" if arc.head == 0 else f" of {arc.head or 'another word'}"))
    if gold or word.is_unaligned:
        yield f"✗ gold: {', '.join(gold) or 'no such word'}"


def _isolated(text: str) -> str:
    """Return right-to-left text in an isolate, or a terminal would reverse the labels beside it."""
    return f"\u2067{text}\u2069" if is_right_to_left(text) else text


def _shade(confidence: float | None) -> str:
    if confidence is None:
        return ""
    return f" {SHADES[min(int(confidence * len(SHADES)), len(SHADES) - 1)]}{confidence:.0%}"


def _walk(heads: list[int | None]) -> Iterator[tuple[int, str]]:
    """Yield every word once, depth first, with the branch before it. Heads may be anything."""
    dependents = corpus.dependents(heads)
    seen = set()
    starts = [*dependents.get(0, ()), *dependents.get(None, ()), *range(len(heads))]
    stack = [(word, "", "") for word in reversed(starts)]
    while stack:
        word, branch, indent = stack.pop()
        if word in seen:
            continue
        seen.add(word)
        yield word, branch
        for rank, dependent in enumerate(reversed(dependents.get(word + 1, ()))):
            fork, below = ("├─ ", "│  ") if rank else ("└─ ", "   ")
            stack.append((dependent, indent + fork, indent + below))
