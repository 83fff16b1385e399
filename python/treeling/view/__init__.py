"""This package draws trees: as text for the terminal, or as self-contained HTML or SVG."""

from treeling.view.drawing import Style, draw
from treeling.view.notebook import show

__all__ = ["Style", "draw", "show"]
