"""This module keeps the treebanks of other languages out of a model's XPOS and segmenter.

The first treebank is in the model's own language.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from treeling._util.files import StrPath, display_name
from treeling._util.progress import log
from treeling.corpus import Segmenter, Sentence
from treeling.corpus.drafts import ARTIFICIAL
from treeling.corpus.treebank_files import language_code
from treeling.model.labels import gold_labels
from treeling.training.data import TrainingData

SAMPLE_SENTENCES = 50
# Of the words that a treebank would know in more text of its own. Close relatives stay below.
MIN_KNOWN_SHARE = 0.5
# Two batches that are both smaller may share few words by chance.
MIN_WORDS_TO_COMPARE = 1000


def learn_segmenter(data: TrainingData) -> Segmenter:
    """Learn to cut text from the first treebank and from those that may be in its language."""
    treebanks = [
        (path, own)
        for path, sentences in zip(data.paths, data.train, strict=True)
        if (own := [sentence for sentence in sentences if ARTIFICIAL not in sentence.comments])
    ]
    alike = (own for path, own in treebanks if _may_be_one_language(*treebanks[0], path, own))
    return Segmenter.learn([sentence for own in alike for sentence in own])


def own_sentences(data: TrainingData) -> list[Sentence]:
    """Return the sentences of the first treebank, and of those not plainly in another language."""
    first, own = data.train[0], list(data.train[0])
    for path, sentences in zip(data.paths[1:], data.train[1:], strict=True):
        has_same_code = language_code(path) == language_code(data.paths[0]) is not None
        is_small = max(sum(map(len, each)) for each in (own, sentences)) < MIN_WORDS_TO_COMPARE
        if has_same_code or (
            _may_be_one_language(data.paths[0], first, path, sentences)
            and (is_small or _share_words(own, sentences))
        ):
            own += sentences
    return own


def own_xpos_tags(data: TrainingData) -> set[str]:
    """Return the XPOS tags of the first treebank, and of those plainly in its language."""
    first_path, first = data.paths[0], data.train[0]
    first_tags = _xpos_counts(first)
    tags = set(first_tags)
    for path, sentences in zip(data.paths[1:], data.train[1:], strict=True):
        counts = _xpos_counts(sentences)
        if counts.keys() <= tags:
            continue
        has_same_tag_set = 2 * sum(counts[tag] for tag in first_tags) > counts.total()
        has_same_code = language_code(path) == language_code(first_path) is not None
        if has_same_code or (
            _may_be_one_language(first_path, first, path, sentences)
            and (has_same_tag_set or _share_words(first, sentences))
        ):
            tags |= counts.keys()
        else:
            log.info(
                "%s: its XPOS tags will not be predicted, since it seems to be in another language "
                "than the first treebank",
                display_name(path),
            )
    return tags


def _xpos_counts(sentences: Sequence[Sentence]) -> Counter[str]:
    return Counter(str(tag) for each in sentences for tag in gold_labels(each, "xpos") if tag)


def _may_be_one_language(
    first_path: StrPath, first: Sequence[Sentence], path: StrPath, sentences: Sequence[Sentence]
) -> bool:
    codes = {language_code(first_path), language_code(path)} - {None}
    known, letters = _scripts(first), _scripts(sentences)
    return len(codes) < 2 and 2 * sum(letters[c] for c in known) >= letters.total()


def _share_words(one: Sequence[Sentence], other: Sequence[Sentence]) -> bool:
    """Return whether the larger treebank knows the smaller's words about as well as its own."""
    smaller, larger = sorted(map(_word_counts, (one, other)), key=Counter.total)
    if not smaller:
        return False
    expected = 1 - [*larger.values()].count(1) / larger.total()  # Good and Turing's estimate
    known = sum(count for word, count in smaller.items() if word in larger) / smaller.total()
    return known > MIN_KNOWN_SHARE * expected


def _word_counts(sentences: Sequence[Sentence]) -> Counter[str]:
    forms = (form for sentence in sentences for form in sentence.forms)
    return Counter(form.lower() for form in forms if any(map(str.isalpha, form)))


def _scripts(sentences: Sequence[Sentence]) -> Counter[str]:
    """Count their letters by script, which is the first word of a letter's Unicode name."""
    text = "".join(form for sentence in sentences[:SAMPLE_SENTENCES] for form in sentence.forms)
    return Counter(unicodedata.name(c, "").partition(" ")[0] for c in text if c.isalpha())
