"""Telling whether two sentences are the same text."""

from collections.abc import Iterable

from treeling import corpus
from treeling._util.hashes import fingerprint
from treeling.corpus import Segmenter, Sentence
from treeling.translit import normalize


def sentence_key(sentence: Sentence) -> str:
    """The same for a sentence however it is cut into words."""
    return "".join(normalize(sentence.forms))


def text_key(sentence: Sentence) -> str:
    """The same however its multiword tokens are split, too."""
    return "".join(normalize([form for form, _, _ in sentence.tokens]))


def sample_key(sentence: Sentence, seed: int = 0) -> int:
    """The lowest lots are a random sample, whatever the order of the text or the method."""
    return fingerprint(f"{seed} {sentence_key(sentence)}")


def all_fingerprints(sentences: Iterable[Sentence], segmenter: Segmenter | None) -> set[int]:
    """Of each sentence however raw text may have it: perhaps cut into several."""
    keys = set()
    for sentence in sentences:
        text = corpus.text_of(sentence) or " ".join(form for form, _, _ in sentence.tokens)
        parts = [*map(text_key, corpus.from_text(text, quiet=True, segmenter=segmenter))]
        keys |= {sentence_key(sentence), text_key(sentence), "".join(parts), *parts}
    return set(map(fingerprint, keys))
