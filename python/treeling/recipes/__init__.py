"""Recipes: settings of the network and the training loop, as TOML."""

import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from treeling._util.files import StrPath, absolute_name
from treeling.corpus import read_small_file
from treeling.errors import InputError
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

DEFAULT_RECIPE = "quick"


def load_recipe(
    name: StrPath | Recipe = DEFAULT_RECIPE,
    settings: Mapping[str, object] | None = None,
    encoder: StrPath | None = None,
) -> Recipe:
    """A shipped recipe or a TOML file, with `settings` such as `{"training.steps": 50}` on top.

    A recipe holds only what differs from its `base`, a shipped recipe: the default one if unsaid.
    """
    values = _inherited_values(name) | dict(settings or {})
    if encoder is not None:
        values["encoder.name"] = str(encoder)
    if isinstance(named := values.get("encoder.name"), str) and named:
        values["encoder.name"] = absolute_name(named)
    sections: dict[str, dict[str, object]] = {}
    for key, value in values.items():
        if isinstance(value, str):
            check_utf8(value, key)
        section, _, field = key.partition(".")
        sections.setdefault(section, {})[field] = value
    try:
        return Recipe.model_validate(sections)
    except ValidationError as error:
        raise InputError(
            f"the recipe is not valid: {describe_problems(error)}. "
            "A setting is written SECTION.KEY; the manual's page on recipes lists them."
        ) from error


def check_utf8(path: str, role: str) -> None:
    """Refuse a path that neither a manifest nor a tokenizer could take."""
    if (shown := path.encode(errors="backslashreplace").decode()) != path:
        raise InputError(f"{shown}: {role} cannot be a path that is not UTF-8. Rename it.")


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


def _inherited_values(name: StrPath | Recipe) -> dict[str, object]:
    if isinstance(name, Recipe):
        return dict(flatten(name.model_dump()))
    values = dict(flatten(_read_toml(name)))
    base = str(values.pop("base", DEFAULT_RECIPE))
    if base.endswith(".toml"):
        raise InputError(f"{name}: its base is a file. Name a shipped recipe, such as quick.")
    return values if name == DEFAULT_RECIPE else _inherited_values(base) | values


def _read_toml(name: StrPath) -> dict[str, Any]:
    shipped = {
        file.name.removesuffix(".toml"): file
        for file in files(__name__).iterdir()
        if file.name.endswith(".toml")
    }
    if name not in shipped and not str(name).endswith(".toml"):
        raise InputError(
            f"there is no recipe {name}. Use {', '.join(sorted(shipped))} or a .toml file."
        )
    text = (
        shipped[str(name)].read_text("utf-8")
        if name in shipped
        else read_small_file(name, "a recipe")
    )
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name}: {error}. A recipe is TOML: use straight quotes, and / in paths."
        ) from error


def flatten(document: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """Each setting under its name SECTION.KEY."""
    for section, fields in document.items():
        if isinstance(fields, dict):
            yield from ((f"{section}.{field}", value) for field, value in fields.items())
        else:
            yield section, fields
