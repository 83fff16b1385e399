"""Loading a recipe resolves its bases, applies the user's settings, and checks the result."""

import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from treeling._util.files import StrPath, absolute_name
from treeling.corpus import Labels, read_small_file
from treeling.errors import InputError
from treeling.recipes.settings import HEAD_STYLES, Recipe

__all__ = [
    "DEFAULT_RECIPE",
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
    labels: Labels | None = None,
) -> Recipe:
    """Return a shipped recipe or that of a TOML file, with `settings` on top.

    Settings look like `{"training.steps": 50}`. A recipe holds only what differs from its `base`,
    a shipped recipe: the default one if unsaid, and none if empty.
    """
    values = _inherited_values(name) | _with_style_expanded(settings or {})
    if labels is not None:
        values["labels.scheme"] = labels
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
    """Return the key and the value of `KEY=VALUE`. The value is TOML, or else a bare string."""
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise InputError(f"the setting {assignment!r} has no value. Write KEY=VALUE.")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def describe_problems(error: ValidationError) -> str:
    """Return pydantic's findings on one line."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'content'}: "
        + ("unknown key" if problem["type"] == "extra_forbidden" else problem["msg"])
        for problem in error.errors()[:10]
    )


def _inherited_values(name: StrPath | Recipe) -> dict[str, object]:
    """Return a recipe's settings by SECTION.KEY, on top of those of its bases."""
    if isinstance(name, Recipe):
        return dict(flatten(name.model_dump()))
    values = _with_style_expanded(dict(flatten(_read_toml(name))))
    base = str(values.pop("base", DEFAULT_RECIPE))
    if not base:
        return values
    if base.endswith(".toml"):
        raise InputError(f"{name}: its base is a file. Name a shipped recipe, such as quick.")
    return _inherited_values(base) | values


def _with_style_expanded(values: Mapping[str, object]) -> dict[str, object]:
    """Return the settings with `heads.style` spelled out. Those given beside it win."""
    own = dict(values)
    if "heads.style" not in own:
        return own
    style = str(own.pop("heads.style"))
    if style not in HEAD_STYLES:
        raise InputError(f"heads.style cannot be {style!r}. Use {' or '.join(HEAD_STYLES)}.")
    return dict(flatten({"heads": HEAD_STYLES[style]})) | own


def _read_toml(name: StrPath) -> dict[str, Any]:
    shipped = {
        file.name.removesuffix(".toml"): file
        for file in files("treeling.recipes").iterdir()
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
    """Yield each setting with its name, SECTION.KEY."""
    for section, fields in document.items():
        if isinstance(fields, dict):
            yield from ((f"{section}.{field}", value) for field, value in fields.items())
        else:
            yield section, fields
