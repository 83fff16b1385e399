"""A recipe is a TOML file with the settings of the network and the training loop."""

from treeling.recipes.loading import (
    DEFAULT_RECIPE,
    check_utf8,
    describe_problems,
    flatten,
    load_recipe,
    parse_assignment,
)
from treeling.recipes.settings import Recipe

__all__ = [
    "DEFAULT_RECIPE",
    "Recipe",
    "check_utf8",
    "describe_problems",
    "flatten",
    "load_recipe",
    "parse_assignment",
]
