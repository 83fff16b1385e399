"""This module keeps the treebanks of other languages out of a model's XPOS and segmenter.

The first treebank is in the model's own language.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from treeling._util.batching import chunked
from treeling._util.files import Paths, StrPath, as_list, can_be_reread, display_name, open_input
from treeling._util.progress import log
from treeling.corpus import Segmenter, Sentence, reader_of, text_of, with_word_letters
from treeling.corpus.drafts import ARTIFICIAL, gold_part
from treeling.corpus.treebank_files import language_code
from treeling.model.labels import gold_labels
from treeling.rawtext.files import candidate_files, read_sentences, refusal
from treeling.training.data import TrainingData

SAMPLE_SENTENCES = 50
ABBREVIATION_WORDS = 500_000
# Of the words that a treebank would know in more text of its own. Close relatives stay below.
MIN_KNOWN_SHARE = 0.5
# Two batches that are both smaller may share few words by chance.
MIN_WORDS_TO_COMPARE = 1000


def learn_segmenter(data: TrainingData, raw: Paths = None) -> Segmenter:
    """Learn to cut text from the first treebank and from those that may be in its language.

    Abbreviations are also learned from the `raw` text. Untouched drafts teach nothing: a machine
    cut them, and their rare words may not be stored.
    """
    treebanks = [
        (path, own)
        for path, sentences in zip(data.paths, data.train, strict=True)
        if (own := [sentence for sentence in sentences if ARTIFICIAL not in sentence.comments])
    ]
    alike = (own for path, own in treebanks if _may_be_one_language(*treebanks[0], path, own))
    sentences = [sentence for own in alike for sentence in own]
    untrained = Segmenter.untrained(v1=data.segmenter_version == 1)
    rules = with_word_letters(untrained) or untrained
    if rules.version > 1:
        sentences = [each for each in sentences if gold_part(each) is not None]
        rules = rules.with_abbreviations_of("\n".join(_distinct_lines(raw)))
    return Segmenter.learn(sentences, rules)


def _distinct_lines(raw: Paths) -> Iterable[str]:
    """Return the first lines of raw text, each once. A stream is left to those who need it more."""
    given = [path for path in as_list(raw) if Path(path).is_dir() or can_be_reread(path)]
    lines: dict[str, None] = {}
    for path in given:
        files = (file for file in candidate_files(path) if not refusal(file, "auto"))
        found = (line for file in files for line in _lines(file))
        for sentence in next(chunked(found, ABBREVIATION_WORDS // len(given)), []):
            lines[text_of(sentence) or ""] = None
    return lines


def _lines(path: StrPath) -> Iterator[Sentence]:
    with open_input(path) as file:
        is_conllu = reader_of(file, path, "auto", lenient=True, bulk=True).is_conllu
    items = read_sentences(path, "conllu" if is_conllu else "lines", None)
    return (item for item in items if isinstance(item, Sentence))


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
