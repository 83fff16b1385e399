"""This module tells whether two sentences are the same text."""

import re
from collections.abc import Iterable
from itertools import accumulate, combinations, islice

from treeling import corpus
from treeling._util.hashes import fingerprint
from treeling.corpus import Segmenter, Sentence
from treeling.translit import normalize

__all__ = ["all_fingerprints", "sample_key", "sentence_key", "text_key"]

_STOP = re.compile(r"[.?!…;][^\w\s]*(?=\s)")
_MAX_STOPS = 10


def sentence_key(sentence: Sentence) -> str:
    """Return a key that is the same for a sentence however it is cut into words."""
    return "".join(normalize(sentence.forms))


def text_key(sentence: Sentence) -> str:
    """Return a key that is the same however the sentence's multiword tokens are split."""
    return "".join(normalize([form for form, _, _ in sentence.tokens]))


def sample_key(sentence: Sentence, seed: int = 0) -> int:
    """Return a sort key. The lowest keys are a random sample, whatever the order of the text."""
    return fingerprint(f"{seed} {sentence_key(sentence)}")


def all_fingerprints(sentences: Iterable[Sentence], segmenter: Segmenter | None) -> set[int]:
    """Return the fingerprints of each sentence as raw text may have it, whole or cut in several."""
    keys = set()
    for sentence in sentences:
        text = corpus.text_of(sentence) or " ".join(form for form, _, _ in sentence.tokens)
        parts = [text_key(part) for part in corpus.from_text(text, quiet=True, segmenter=segmenter)]
        keys |= {sentence_key(sentence), text_key(sentence), "".join(parts), *parts}
        if segmenter is None or segmenter.version > 1:
            keys |= _possible_parts(text, parts)
    return set(map(fingerprint, keys))


def _possible_parts(text: str, parts: list[str]) -> set[str]:
    """Return the keys of the stretches between stops, since a file's habits decide on each stop."""
    lengths = (len("".join(normalize(text[: stop.end()].split()))) for stop in _STOP.finditer(text))
    places = {*islice(lengths, _MAX_STOPS), *accumulate(map(len, parts[:_MAX_STOPS]), initial=0)}
    key = "".join(parts)
    return {key[start:end] for start, end in combinations(sorted(places | {len(key)}), 2)}
