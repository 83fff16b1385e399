"""This module converts sentences to and from the `TokenList` of the `conllu` library."""

from typing import TYPE_CHECKING

from treeling import _core
from treeling.corpus.sentences import Sentence, SentenceLike
from treeling.errors import InputError

if TYPE_CHECKING:
    from conllu import TokenList

__all__ = ["as_sentence", "from_tokenlist", "to_tokenlist"]

_HEADER_KEY = "global.columns"


def as_sentence(item: SentenceLike) -> Sentence:
    """Return a `Sentence` as it is, or a `conllu.TokenList` converted to one."""
    if isinstance(item, Sentence):
        return item
    from conllu import TokenList

    if isinstance(item, TokenList):
        return from_tokenlist(item)
    raise InputError(f"{item!r:.60} is no sentence. Give a list of Sentence or conllu.TokenList.")


def from_tokenlist(tokens: "TokenList") -> Sentence:
    """Convert a `conllu.TokenList` to a sentence.

    Fields that a token lacks are blank, and tokens without IDs are numbered.
    """
    from conllu.parser import DEFAULT_FIELDS
    from conllu.serializer import serialize_field

    known = (*DEFAULT_FIELDS, "upostag", "xpostag")
    extra_fields = [field for field in tokens.default_fields or () if field not in known]
    fields, metadata = [*DEFAULT_FIELDS, *extra_fields], dict(tokens.metadata)
    if extra_fields or _HEADER_KEY in metadata:
        metadata[_HEADER_KEY] = " ".join(fields).upper()
    lines = [
        f"# {key}" if value in (None, "") else f"# {key} = {value}"
        for key, value in metadata.items()
    ]
    for position, token in enumerate(tokens, 1):
        cells = [token.get("id", position), token.get("form") or ""]
        cells += [token.get(field) for field in fields[2:]]
        lines.append("\t".join(map(serialize_field, cells)))
    try:
        return Sentence("\n".join(lines))
    except InputError as error:
        raise InputError(f"the token list, written as CoNLL-U: {error}") from None


def to_tokenlist(sentence: Sentence) -> "TokenList":
    """Convert a sentence to a `conllu.TokenList`.

    Comments without a value become keys of the metadata. A HEAD that is no number is None.
    """
    from conllu.parser import DEFAULT_FIELDS, parse_token_and_metadata

    text, columns = str(sentence), [field.upper() for field in DEFAULT_FIELDS]
    if sentence.declared_columns:
        columns = sentence.extend_columns(columns)
        text = _core.conllu.header_line(columns) + sentence.in_columns(columns)
    return parse_token_and_metadata(
        text,
        fields=[name.lower() for name in columns],
        field_parsers={"head": lambda row, at: int(row[at]) if row[at].isdecimal() else None},
        metadata_parsers={"__fallback__": lambda key, value: (key, value)},
    )
