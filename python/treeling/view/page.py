"""This module draws trees as HTML that needs nothing from outside."""

from collections.abc import Iterable, Iterator
from html import escape

from treeling.view.svg import QUIET, draw_svg
from treeling.view.trees import Tree, printable

__all__ = ["LEGEND", "draw_figure", "draw_page"]

LEGEND = (
    "Amber marks doubt: the darker, the less sure. In a comparison, red is wrong, and the gold "
    "annotation is in green below."
)


def draw_figure(tree: Tree) -> str:
    """Return a tree as an HTML figure with a caption.

    A long sentence scrolls sideways, from the side where it begins.
    """
    notes = "".join(f" · <bdi>{escape(comment)}</bdi>" for comment in tree.comments)
    # A translation stands in the caption, where it can wrap.
    translations = "".join(
        f'<div style="color:{QUIET}"><bdi>‘{escape(line)}’</bdi></div>'
        for line in tree.translations
    )
    picture = draw_svg(tree._replace(translations=[]))
    direction = "rtl" if tree.is_right_to_left else "ltr"
    return (
        f'<figure dir="{direction}" style="margin:0 0 1.5em"><figcaption>'
        f'<div style="color:{QUIET};font-size:.8em"><span dir="ltr">'
        f"<bdi>{escape(tree.name)}</bdi>{notes}</span></div>{escape(tree.text)}{translations}"
        f'</figcaption><div tabindex="0" style="overflow-x:auto">{picture}</div>'
        "</figure>\n"
    )


def draw_page(trees: Iterable[Tree], title: str) -> Iterator[str]:
    """Yield the parts of an HTML page of these trees."""
    yield (
        '<!doctype html>\n<html><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{escape(printable(title))}</title></head>\n"
        '<body style="font-family:system-ui,sans-serif;margin:1.5em">\n'
        f'<p style="color:{QUIET};font-size:.8em">{LEGEND}</p>\n'
    )
    yield from map(draw_figure, trees)
    yield "</body></html>\n"
