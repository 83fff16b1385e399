"""This module takes personal words, and rare pairs of words, out of a segmenter.

Its tables are sorted, but the names of its features quote the text around a break. Pairs of
neighbouring words that occur once would chain into runs of it. rust/segment has the features.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from treeling.corpus import Segmenter, Sentence
from treeling.model.privacy.personal import is_personal, personal_words

# The other features of breaks between tokens hold classes of characters, or two characters.
_QUOTING_BREAKS = ("left", "right", "far-", "far+", "both")
_FRAGMENT = re.compile(r"\w{3,}")
# No token has a space. An edit cannot be removed, since features name edits by their number.
_NO_EDIT = {"cut": " ", "add": "", "words": []}


def scrub_segmenter(segmenter: Segmenter, annotated: Sequence[Sentence] = ()) -> Segmenter:
    """Return the segmenter as it is published.

    `annotated`, which it learned from, shows the parts of addresses and the pairs that recur.
    """
    document = json.loads(segmenter.to_json())
    is_hidden = _hidden_text_test(annotated)
    tokens, sentences, multiwords = (document[key] for key in ("tokens", "sentences", "multiwords"))
    breaks = tokens["breaks"]
    # Between spaces or marks, the far text is the near one. Elsewhere it is two words.
    words = {part for name in breaks if name.startswith(("left", "right")) for part in name.split()}

    pairs = Counter(a.lower() + b.lower() for s in annotated for a, b in pairwise(s.forms))

    def is_rare_pair(*parts: str) -> bool:
        are_words = all(any(map(str.isalnum, part)) for part in parts)
        return are_words and pairs["".join(parts)] < 2

    def keeps_break(kind: str, parts: list[str], weight: float) -> bool:
        if kind == "both" and weight > 0 and is_rare_pair(*parts):
            return False
        if kind.startswith("far"):
            text = parts[0 if kind == "far-" else -1]
            if text not in words and not _has_punctuation(text) and is_rare_pair(text):
                return False
        return kind not in _QUOTING_BREAKS or not is_hidden(*parts)

    def keeps_join(kind: str, parts: list[str], weight: float) -> bool:
        is_pair = kind == "both" and weight < 0 and is_rare_pair(*parts)
        return kind in ("shapes", "lengths", "known") or not (is_pair or is_hidden(*parts))

    def keeps_end(kind: str, parts: list[str], _: float) -> bool:
        return not (kind in ("before", "pair") and is_rare_pair(*parts)) and not is_hidden(*parts)

    _filter(breaks, keeps_break)
    _filter(tokens["joins"], keeps_join)
    for place in ("after_marks", "after_words"):
        _filter(sentences[place], keeps_end)
    if lexicon := document.get("lexicon"):  # version 1 has none
        _scrub_lexicon(lexicon, is_hidden)
    _filter(multiwords["weights"], lambda _, parts, __: not is_hidden(*parts))
    _scrub_multiword_tables(multiwords, is_hidden)
    return Segmenter(json.dumps(document))


def _scrub_lexicon(lexicon: dict[str, list[str]], is_hidden: Callable[..., bool]) -> None:
    for kind in ("words", "abbreviations"):
        lexicon[kind] = [word for word in lexicon[kind] if not is_hidden(word)]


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
    """Return a test of whether any of some texts is personal, or has a piece of a word that is."""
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


def _has_punctuation(text: str) -> bool:
    return any(unicodedata.category(c)[0] in "PS" for c in text)
