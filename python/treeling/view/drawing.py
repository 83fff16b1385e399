"""This module draws a whole treebank, in the format that was asked for."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from treeling._util.files import StrPath
from treeling.corpus import MAX_WORDS, Labels, Sentence
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.scoring import Comparison, Treebank, open_treebank
from treeling.translit import Scheme, SchemeLike, load_scheme
from treeling.view.page import draw_page
from treeling.view.svg import draw_svg, stacked
from treeling.view.terminal import draw_text
from treeling.view.trees import (
    SAMPLE_SENTENCES,
    DisplayOptions,
    Tree,
    compared_trees,
    scheme_for,
    tree_of,
)

__all__ = ["Style", "draw"]

Style: TypeAlias = Literal["text", "html", "svg"]
_BY_SUFFIX: dict[str, Style] = {".html": "html", ".htm": "html", ".svg": "svg"}


def draw(
    treebank: Treebank,
    output: StrPath | None = None,
    *,
    format: Style | None = None,
    gold: Treebank | None = None,
    only: Collection[str] = (),
    scheme: SchemeLike | None = None,
    romanise: bool = True,
    lemmas: bool = False,
    features: bool = False,
    labels: Labels = "ud",
    lenient: bool = False,
    force: bool = False,
) -> None:
    """Draw a file or sentences, to standard output unless `output` is given.

    The `format` follows the output's name. `gold` marks the mistakes, `only` picks sentences by
    `sent_id`, and `scheme` romanises the words of other scripts; by default, one that fits.
    Glosses and translations are always drawn, and `lemmas` and `features` on request.
    Only `force` replaces a file that may be a person's work.
    """
    suffix = Path(output or "").suffix.lower()
    if suffix in (".png", ".jpg", ".jpeg", ".pdf"):
        raise InputError(f"{output}: trees cannot be drawn as {suffix}. Use .svg or .html.")
    format = format or _BY_SUFFIX.get(suffix, "text")
    if format not in get_args(Style):
        raise InputError(f"there is no format '{format}'. Choose text, html or svg.")
    inputs = [each for each in (treebank, gold, scheme) if isinstance(each, str | PathLike)]
    destination = Destination(output, inputs, force=force)

    def chosen_scheme(sample: list[Sentence]) -> Scheme | None:
        if not romanise:
            return None
        return load_scheme(scheme) if scheme else scheme_for(sample)

    shown = DisplayOptions(lemmas, features)
    if gold is None:
        name, sentences = open_treebank(treebank, "given", lenient)
        first = list(islice(sentences, SAMPLE_SENTENCES))
        table = chosen_scheme(first)
        trees: Iterable[Tree] = (tree_of(each, table, shown) for each in chain(first, sentences))
    else:
        comparison = Comparison(gold, treebank, partial=True, lenient=lenient, labels=labels)
        name = comparison.names[1]
        trees = compared_trees(comparison, chosen_scheme(comparison.system), shown)
    if only:
        trees = _picked(trees, {only} if isinstance(only, str) else set(only), name)
    trees = (_checked(tree, name) for tree in trees)
    if format == "html":
        parts: Iterable[str] = draw_page(trees, Path(name).name)
    elif format == "svg":
        parts = [f"{stacked(map(draw_svg, trees))}\n"]
    else:
        parts = (f"{draw_text(tree)}\n\n" for tree in trees)
    with destination.open() as file:
        file.writelines(part.encode(errors="replace") for part in parts)


def _picked(trees: Iterable[Tree], ids: set[str], name: str) -> Iterator[Tree]:
    missing = set(ids)
    for tree in trees:
        if tree.name in ids:
            missing.discard(tree.name)
            yield tree
    if missing:
        raise InputError(f"{name}: has no sentence {min(missing)!r}. Give a sent_id that it has.")


def _checked(tree: Tree, name: str) -> Tree:
    if len(tree.words) > MAX_WORDS:  # a picture's area grows with the square
        raise InputError(
            f"{name}, line {tree.line}: the sentence has over {MAX_WORDS} words, too many to "
            "draw. Split it, or pick others with --only."
        )
    return tree
