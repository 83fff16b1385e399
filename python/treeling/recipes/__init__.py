"""Recipes: settings of the network and the training loop, as TOML."""

import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from treeling.errors import InputError
from treeling.files import StrPath, open_input
from treeling.recipes.settings import Recipe

__all__ = ["DEFAULT_RECIPE", "Recipe", "describe_problems", "load_recipe", "parse_assignment"]

DEFAULT_RECIPE = "quick"


def load_recipe(
    name: StrPath = DEFAULT_RECIPE,
    settings: Mapping[str, object] | None = None,
    encoder: StrPath | None = None,
) -> Recipe:
    """A shipped recipe or a TOML file, with `settings` such as `{"training.steps": 50}` on top.

    A recipe holds only what differs from the default one.
    """
    values = dict(_read_values(DEFAULT_RECIPE)) | dict(_read_values(name)) | dict(settings or {})
    if encoder is not None:
        values["encoder.name"] = str(encoder)
    sections: dict[str, dict[str, object]] = {}
    for key, value in values.items():
        section, _, field = key.partition(".")
        sections.setdefault(section, {})[field] = value
    try:
        return Recipe.model_validate(sections)
    except ValidationError as error:
        raise InputError(
            f"recipe {name}: {describe_problems(error)}. "
            "A setting is written SECTION.KEY; docs/recipes.md lists them."
        ) from error


def parse_assignment(assignment: str) -> tuple[str, object]:
    """Split `KEY=VALUE`. The value is TOML, where a string needs no quotes."""
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise InputError(f"the setting {assignment!r} has no value. Write KEY=VALUE.")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def describe_problems(error: ValidationError) -> str:
    """Pydantic's findings, on one line."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'content'}: "
        + ("unknown key" if problem["type"] == "extra_forbidden" else problem["msg"])
        for problem in error.errors()[:10]
    )


def _read_values(name: StrPath) -> Iterator[tuple[str, Any]]:
    shipped = {
        file.name.removesuffix(".toml"): file
        for file in files(__name__).iterdir()
        if file.name.endswith(".toml")
    }
    if name not in shipped and not str(name).endswith(".toml"):
        raise InputError(f"there is no recipe {name}. Use {', '.join(shipped)} or a .toml file.")
    with shipped[str(name)].open("rb") if name in shipped else open_input(name) as file:
        try:
            document = tomllib.loads(file.read().decode("utf-8-sig"))
        except ValueError as error:
            raise InputError(f"{name}: {error}. A recipe is TOML, saved as UTF-8.") from error
    for section, fields in document.items():
        if isinstance(fields, dict):
            yield from ((f"{section}.{field}", value) for field, value in fields.items())
        else:
            yield section, fields
