"""This module reads Toolbox and Shoebox dictionaries, with MDF's markers or the usual others."""

import re
from collections.abc import Iterator, Sequence

from treeling.errors import InputError
from treeling.lexicon.entries import Entry, make_entries
from treeling.readers import Field, split_records

_HEADWORDS = ("lx", "lex", "le", "hw", "lem", "me", "w", "wd")
_CLASSES = ("ps", "pos", "p", "pn", "cat")
# English glosses come first, then those in other languages, and then definitions.
_GLOSSES = ("ge", "gl", "g", "gloss", "gn", "gr", "gf", "gs", "re", "de", "d", "def", "dn", "df")
_VARIANTS = ("a", "va", "al", "alt", "lc", "pdv")
_PARADIGM = {"pl": "PL", "sg": "SG"}
_TEXT_MARKERS = {"tx", "mb", "t", "m"}


def read_toolbox(fields: Sequence[Field], name: str) -> Iterator[Entry]:
    """Yield an entry for each sense of each headword, subentry, allomorph and variant."""
    markers = dict.fromkeys(field.marker for field in fields)
    if "lx" not in markers and _TEXT_MARKERS & markers.keys():
        raise InputError(
            f"{name}: is an interlinear text, not a dictionary. Read it with `treeling import`."
        )
    first = next((marker for marker in markers if marker and marker[0] != "_"), "lx")
    headword = next((marker for marker in _HEADWORDS if marker in markers), first)
    records = [r for r in split_records(fields, headword, "se") if r[0].marker in (headword, "se")]
    by_headword = {record[0].value: record for record in reversed(records)}
    for record in records:
        main = record
        if not any(_senses(record)):  # a variant, which points to its main entry
            main = by_headword.get(_first(record, ["mn"]).rstrip("0123456789 "), record)
        lemma = _first(main, ["lc"]) or main[0].value
        for word_class, gloss in _senses(main):
            for form, label in _forms(record):
                labelled = ".".join(filter(None, [gloss, label]))
                yield from make_entries(form, labelled, word_class, lemma)


def _forms(record: Sequence[Field]) -> Iterator[tuple[str, str]]:
    """Yield each spelling of a record, with the label that a paradigm's field adds to its gloss."""
    yield record[0].value, ""
    for field in record:
        if field.marker in _VARIANTS or field.marker in _PARADIGM:
            for form in re.split("[;,]", field.value):
                yield form, _PARADIGM.get(field.marker, "")


def _senses(record: Sequence[Field]) -> Iterator[tuple[str, str]]:
    """Yield each word class with each of its glosses. A class holds until the next one."""
    class_marker = next((m for m in _CLASSES if any(f.marker == m for f in record)), "ps")
    word_class = ""
    is_glossed = bool(_first(record, _GLOSSES))
    for part in _split_senses(record, class_marker):
        word_class = _first(part, [class_marker]) or word_class
        glosses = _values(part, _GLOSSES)
        if word_class and not is_glossed:
            glosses = [""]
        for gloss in glosses:
            yield word_class, gloss.replace("_", " ")


def _split_senses(record: Sequence[Field], class_marker: str) -> list[list[Field]]:
    """Return the fields of each sense. Its class stands before its gloss, or else after it."""
    order = [field.marker for field in record if field.marker in (class_marker, *_GLOSSES)]
    n_classes = order.count(class_marker)
    if n_classes and order[0] != class_marker:
        if any(field.marker == "sn" for field in record):
            return split_records(record, "sn")
        if n_classes == 1:
            return [list(record)]
        if order[-1] == class_marker:
            return split_records(record, order[0])
    return split_records(record, class_marker, "sn")


def _values(fields: Sequence[Field], markers: Sequence[str]) -> list[str]:
    """Return the values of the first of these markers that has any."""
    for marker in markers:
        if values := [field.value for field in fields if field.marker == marker and field.value]:
            return values
    return []


def _first(fields: Sequence[Field], markers: Sequence[str]) -> str:
    return next(iter(_values(fields, markers)), "")
