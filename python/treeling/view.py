"""Trees drawn as text."""

from collections.abc import Iterator

from treeling.corpus import Sentence


def draw_tree(sentence: Sentence) -> str:
    """One word a line, each indented under its head. Words outside the tree come last."""
    forms, upos, relations = sentence.forms, sentence.upos, sentence.deprels
    lines = [f"# {sentence.sent_id}"] if sentence.sent_id else []
    for word, branch in _walk(sentence.heads):
        lines.append(f"{branch}{relations[word]}  {word + 1} {forms[word]}  {upos[word]}")
    return "\n".join(lines)


def _walk(heads: list[int | None]) -> Iterator[tuple[int, str]]:
    """Every word once, depth first, with the branch drawn before it. Heads may be anything."""
    dependents: dict[int | None, list[int]] = {}
    for word, head in enumerate(heads):
        dependents.setdefault(head, []).append(word)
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
