"""This module tells whether two sentences are the same text."""

from collections.abc import Iterable

from treeling import corpus
from treeling._util.hashes import fingerprint
from treeling.corpus import Segmenter, Sentence
from treeling.translit import normalize

__all__ = ["all_fingerprints", "sample_key", "sentence_key", "text_key"]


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
    return set(map(fingerprint, keys))
