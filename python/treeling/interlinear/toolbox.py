r"""This module reads backslash files: the texts of Toolbox and Shoebox, and SIGMORPHON's `\t`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from treeling.errors import InputError
from treeling.interlinear.lines import ANALYSIS, Line, align
from treeling.interlinear.roles import (
    ROLES,
    Choices,
    account_of,
    check_names,
    is_chosen,
    is_english,
    role_of,
)
from treeling.interlinear.sentences import described, milliseconds
from treeling.interlinear.utterances import Document, Utterance
from treeling.readers import Field, decode_text, parse_fields, split_records

TITLE = "id"  # Toolbox's marker for the name of a text
MAX_TRANSLATIONS_PER_REF = 2  # with more, references name paragraphs or texts


def read_toolbox(data: bytes, name: str, choices: Choices) -> Document:
    """Return the utterances of a backslash file."""
    fields = [*_text_fields(parse_fields(decode_text(data, name)))]
    markers = _choose_markers(fields, name, choices)
    roles = {marker: role for role, marker in markers.items()}
    is_padded = any(
        "  " in field.lines[0].strip() for field in fields if roles.get(field.marker) in ANALYSIS
    )
    utterances = [
        _utterance(record, roles, is_padded) for record in _records(fields, markers, is_padded)
    ]
    return Document(utterances, f"backslash markers {account_of(markers)}")


def _text_fields(fields: Sequence[Field]) -> Iterator[Field]:
    r"""Yield the fields without Toolbox's header, and ELAN's `\tx@Ana` as a speaker and a text."""
    speaker = ""
    has_speakers = any(role_of(field.marker) == "speaker" for field in fields)
    for field, following in zip_longest(fields, fields[1:]):
        marker, _, own_speaker = field.marker.partition("@")
        if marker == TITLE and following and role_of(following.marker) in ANALYSIS:
            marker = "ids"  # a line among the glosses, and no title
        if not marker.startswith("_"):
            yield replace(field, marker=marker)
        if role_of(marker) == "ref":
            speaker = ""
        if own_speaker not in ("", speaker) and not has_speakers:
            yield Field("speaker", (speaker := own_speaker,), field.line)


def _choose_markers(fields: Sequence[Field], name: str, choices: Choices) -> dict[str, str]:
    """Return the marker of each role: the user's choice, or the first common one that fits."""
    used = Counter(field.marker for field in fields if field.marker and field.value)
    check_names(choices, used, name, "marker")
    free = [m for m in used if not any(is_chosen(m, choice) for choice in choices.values())]
    markers = {}
    for role in ROLES:
        if role in choices:
            fitting = [marker for marker in used if is_chosen(marker, choices[role])]
        else:
            fitting = [marker for marker in free if role_of(marker) == role and marker != TITLE]
        if fitting:
            fitting.sort(key=lambda marker: role == "gloss" and not is_english(marker))
            most = max(used[marker] for marker in fitting)
            markers[role] = next(marker for marker in fitting if 2 * used[marker] > most)
    if "text" not in choices and "words" not in markers:
        # Whatever its name, the line above the analysis is the one that was analysed.
        analysis = [markers.get(role) for role in ANALYSIS]
        first = next((m for m in used if m in analysis or role_of(m) in ANALYSIS), None)
        above = Counter(a.marker for a, b in pairwise(fields) if b.marker == first)
        for marker, _ in above.most_common(1):
            if marker in free and role_of(marker) == "text":
                markers["text"] = marker
            elif marker in free and role_of(marker) is None:
                markers.setdefault("text", marker)
    if not {"text", "words", "morphemes"} & markers.keys():
        raise InputError(
            f"{name}: has backslash markers, but none that is known to hold text: "
            f"{', '.join(used)}. Name it with `treeling import --tier text=MARKER`."
        )
    return markers


def _records(
    fields: Sequence[Field], markers: dict[str, str], is_padded: bool
) -> Iterator[list[Field]]:
    """Yield the fields of each sentence.

    A reference begins one, or else a translation that stands first, or else a line of text.
    """
    first = next(markers[role] for role in ("text", "words", "morphemes") if role in markers)
    texts, refs, translations = (
        [field.line for field in fields if field.marker == marker]
        for marker in (first, markers.get("ref"), markers.get("translation"))
    )
    last = markers.get("translation")
    if refs and refs[0] > texts[0] and refs[-1] > texts[-1]:  # each follows its sentence
        parts, last = split_records(fields, TITLE), last or markers["ref"]
    elif refs:
        parts = split_records(fields, markers["ref"], TITLE)
        if len(translations) <= MAX_TRANSLATIONS_PER_REF * len(refs):
            yield from parts
            return
    elif translations and translations[0] < texts[0] and translations[-1] < texts[-1]:
        yield from split_records(fields, markers["translation"], TITLE)
        return
    else:
        parts = split_records(fields, TITLE)
    for part in parts:
        yield from _split_at_texts(part, first, last, may_wrap=is_padded or first != "t")


def _split_at_texts(
    fields: list[Field], first: str, last: str | None, *, may_wrap: bool
) -> Iterator[list[Field]]:
    """Yield a record from each line of text, whose marker is `first`.

    A sentence that may wrap goes on until it has the field `last` or a full stop.
    """
    record: list[Field] = []
    has_text = is_complete = False
    block = 0  # where the fields after the record's last blank line begin
    for field in fields:
        if field.marker == first and has_text and is_complete:
            # Fields above the text, such as a speaker, belong to it if a blank line says so.
            leading = record[block:]
            if not block or any(f.marker in (first, last) for f in leading):
                leading = []
            yield record[: len(record) - len(leading)]
            record, block = leading, 0
        record.append(field)
        if field.marker == first:
            has_text = True
            is_complete = not (may_wrap and last) or field.value.endswith((".", "?", "!"))
        is_complete = is_complete or field.marker == last
        if field.ends_block:
            block = len(record)
    yield record


def _utterance(record: list[Field], roles: dict[str, str], is_padded: bool) -> Utterance:
    by_marker: dict[str, list[str]] = {}
    for field in record:
        if field.value:
            by_marker.setdefault(field.marker, []).append(field.value)
    joined = {marker: " ".join(values) for marker, values in by_marker.items()}
    values = {role: joined.pop(marker, "") for marker, role in roles.items()}
    utterance = Utterance(f"line {record[0].line}", values.get("text", ""))
    utterance.reference, utterance.title = values.get("ref", ""), joined.pop(TITLE, None)
    times = (milliseconds(values.get(role, "")) for role in ("start", "end"))
    utterance.comments = described(values.get("translation", ""), values.get("speaker", ""), *times)
    top = "words" if values.get("words") else "text"
    aligned = [field for field in record if roles.get(field.marker) in (top, *ANALYSIS)]
    for bundle in _bundles(aligned, roles, top if values.get(top) else "morphemes"):
        lines = {"words" if roles[m] == top else roles[m]: line for m, line in bundle.items()}
        words, failed = align(lines, is_padded=is_padded)
        utterance.words += words
        utterance.unaligned += [(role, lines[role].text) for role in failed]
    if not utterance.text and not utterance.words:  # not yet copied to the interlinear line
        other = next((marker for marker in joined if role_of(marker) == "text"), "text")
        utterance.text = joined.pop(other, "")
    utterance.comments += joined.items()
    return utterance


def _bundles(fields: list[Field], roles: dict[str, str], top: str) -> list[dict[str, Line]]:
    """Return the lines that stand under one another, for each part of a wrapped sentence."""
    bundles = split_records(fields, *(marker for marker, role in roles.items() if role == top))
    has_repeats = any(len({field.marker for field in each}) < len(each) for each in bundles)
    if has_repeats or all(len(bundle) == 1 for bundle in bundles[:-1]):
        bundles = [fields]  # each line wraps by itself, or the analysis follows the whole text
    return [
        {
            marker: Line(_unwrapped([f for f in bundle if f.marker == marker]), marker)
            for marker in dict.fromkeys(field.marker for field in bundle)
        }
        for bundle in bundles
    ]


def _unwrapped(fields: list[Field]) -> str:
    return " ".join(line for field in fields for line in field.lines if line.strip())
