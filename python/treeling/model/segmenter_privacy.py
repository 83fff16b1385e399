"""Taking personal words, and pairs of words, out of a segmenter.

Its tables are sorted, but the names of its features quote the text around a break. Pairs of
neighbouring words would chain into runs of that text. rust/segment has the features.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from treeling.corpus import Segmenter, Sentence
from treeling.model.personal import is_personal, personal_words

# The other features of breaks between tokens hold classes of characters, or two characters.
_QUOTING_BREAKS = ("left", "right", "far-", "far+", "both")
_FRAGMENT = re.compile(r"\w{3,}")
# No token has a space. An edit cannot be removed, since features name edits by their number.
_NO_EDIT = {"cut": " ", "add": "", "words": []}


def scrub_segmenter(segmenter: Segmenter, annotated: Iterable[Sentence] = ()) -> Segmenter:
    """`annotated`, the sentences that it learned from, shows which words are parts of addresses."""
    document = json.loads(segmenter.to_json())
    is_hidden = _hidden_text_test(annotated)
    tokens, sentences, multiwords = (document[key] for key in ("tokens", "sentences", "multiwords"))
    breaks = tokens["breaks"]
    # Between spaces or marks, the far text is the near one. Elsewhere it is two words.
    words = {part for name in breaks if name.startswith(("left", "right")) for part in name.split()}

    def keeps_break(kind: str, parts: list[str], weight: float) -> bool:
        if kind == "both" and weight > 0 and _are_words(parts):
            return False
        if kind.startswith("far"):
            text = parts[0 if kind == "far-" else -1]
            if text not in words and not _has_punctuation(text):
                return False
        return kind not in _QUOTING_BREAKS or not is_hidden(*parts)

    def keeps_join(kind: str, parts: list[str], weight: float) -> bool:
        is_pair = kind == "both" and weight < 0 and _are_words(parts)
        return kind in ("shapes", "lengths") or not (is_pair or is_hidden(*parts))

    def keeps_end(kind: str, parts: list[str], _: float) -> bool:
        return not (kind in ("before", "pair") and _are_words(parts)) and not is_hidden(*parts)

    _filter(breaks, keeps_break)
    _filter(tokens["joins"], keeps_join)
    for weights in sentences.values():
        _filter(weights, keeps_end)
    _filter(multiwords["weights"], lambda _, parts, __: not is_hidden(*parts))
    _scrub_multiword_tables(multiwords, is_hidden)
    return Segmenter(json.dumps(document))


def _scrub_multiword_tables(tables: dict[str, Any], is_hidden: Callable[..., bool]) -> None:
    known = tables["known"].items()
    tables["known"] = {token: words for token, words in known if not is_hidden(token, *words)}
    tables["stems"] = {stem: n for stem, n in tables["stems"].items() if not is_hidden(stem)}
    for end in ("fronts", "backs"):
        tables[end] = [
            _NO_EDIT if is_hidden(edit["cut"], edit["add"], *edit["words"]) else edit
            for edit in tables[end]
        ]


def _filter(weights: dict[str, float], keeps: Callable[[str, list[str], float], bool]) -> None:
    for name, weight in [*weights.items()]:
        kind, *parts = name.split(" ")
        if not keeps(kind, parts, weight):
            del weights[name]


def _hidden_text_test(annotated: Iterable[Sentence]) -> Callable[..., bool]:
    """Returns a test of whether any of some texts is personal, or has a piece of a word that is."""
    forms: dict[bool, set[str]] = {True: set(), False: set()}
    for sentence in annotated:
        for form, flag in zip(sentence.forms, personal_words(sentence), strict=True):
            forms[flag].add(form.lower())
    personal, public = " ".join(forms[True]), " ".join(forms[False])

    def is_hidden(*texts: str) -> bool:
        joined = " ".join(texts)
        if any(map(is_personal, texts)) or ("@" in joined and _FRAGMENT.search(joined)):
            return True
        return any(each in personal and each not in public for each in _FRAGMENT.findall(joined))

    return is_hidden


def _are_words(parts: Iterable[str]) -> bool:
    return all(any(map(str.isalnum, part)) for part in parts)


def _has_punctuation(text: str) -> bool:
    return any(unicodedata.category(c)[0] in "PS" for c in text)
