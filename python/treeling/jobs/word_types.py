"""`treeling.select_types` chooses the word forms that are most worth labelling."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from treeling._util.batching import chunked
from treeling._util.files import (
    Paths,
    StrPath,
    as_list,
    check_output,
    display_name,
    is_regular_output,
)
from treeling._util.progress import log, progress_bar
from treeling.corpus import BLANK, Format, Sentence
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.lexicon.keys import form_key
from treeling.lexicon.tables import format_table
from treeling.parser import CHUNK_WORDS, Parser, ParseResult, as_parser
from treeling.rawtext.filtering import FilterStats, SentenceFilter, read_excluded
from treeling.rawtext.keys import sample_key

__all__ = ["WordType", "select_types"]

# The forms come from so many times as many of the commonest, each parsed in a few sentences.
SHORTLIST_FACTOR = 5
OCCURRENCES = 8
# A model is sometimes wrong where it is sure.
LEAST_ERROR = 0.02
CONTEXT_WORDS = 5  # on each side of the form, in its example


class WordType(NamedTuple):
    """A word type is a form, with the model's guess at its UPOS and one place where it occurs."""

    form: str
    upos: str
    occurrences: int
    example: str


class _Guess(NamedTuple):
    upos: str
    probability: float
    example: str


def select_types(
    source: StrPath,
    model: StrPath | Parser | None = None,
    output: StrPath | None = None,
    *,
    types: int = 200,
    exclude: Paths = None,
    pool: int = 5000,
    format: Format = "auto",
    force: bool = False,
    lexicon: Paths = None,
) -> list[WordType]:
    """Return the `types` word forms of a text that are most worth labelling, the most useful first.

    Forms whose UPOS a dictionary gives are passed over. The guesses come from a sample of `pool`
    sentences. `output` gets a table to correct and give as `lexicon`. Only `force` replaces one
    that has been edited.
    """
    if min(types, pool) < 1:
        raise InputError("types and pool must each be at least 1.")
    check_output(output, [*as_list(exclude), *as_list(lexicon)])
    destination = Destination(output, source, force=force)
    destination.check()
    parser, stats = as_parser(model, lexicon), FilterStats()
    excluded = read_excluded(exclude, format, parser.segmenter)
    sentence_filter = SentenceFilter(excluded, format, segmenter=parser.segmenter, for_people=True)
    table = _choose(sentence_filter.sentences(source, stats), parser, types, pool)
    stats.report(display_name(source))
    if len(table) < types:
        log.info("The text has only %d forms to label", len(table))
    if output is not None:
        _write(table, destination)
    return table


def _choose(text: Iterable[Sentence], parser: Parser, n: int, pool: int) -> list[WordType]:
    """Return the `n` forms whose occurrences the model is expected to tag wrongly most often."""
    spellings: Counter[str] = Counter()

    def counted() -> Iterator[Sentence]:
        for sentence in text:
            spellings.update(sentence.forms)
            yield sentence

    sample = heapq.nsmallest(pool, counted(), sample_key)
    counts, forms = Counter[str](), dict[str, str]()
    for form, count in spellings.most_common():
        if any(map(str.isalpha, form)):
            counts[form_key(form)] += count
            forms.setdefault(form_key(form), form)
    unlisted = (key for key, _ in counts.most_common() if not _has_listed_tag(forms[key], parser))
    guesses = _guesses(sample, parser, [*islice(unlisted, SHORTLIST_FACTOR * n)])

    def expected_errors(key: str) -> float:
        error = 1 - sum(guess.probability for guess in guesses[key]) / len(guesses[key])
        return counts[key] * (error + LEAST_ERROR)

    table = []
    for key in heapq.nlargest(n, guesses, expected_errors):
        votes: dict[str, float] = defaultdict(float)
        for guess in guesses[key]:
            votes[guess.upos] += guess.probability
        upos = max(votes, key=votes.__getitem__)
        example = next(guess.example for guess in guesses[key] if guess.upos == upos)
        table.append(WordType(forms[key], upos, counts[key], example))
    return table


def _has_listed_tag(form: str, parser: Parser) -> bool:
    senses = parser.featurizer.reader.lexicon.lookup(form)
    return any(sense.upos and sense.match == "form" for sense in senses)


def _write(table: Sequence[WordType], destination: Destination) -> None:
    """Write a table that `--lexicon` reads: CSV if the name ends so, and otherwise TSV."""
    path = destination.path or "-"
    rows: list[Sequence[str | int]] = [("form", "upos", "gloss", "lemma", "count", "example")]
    rows += [(word.form, word.upos, "", "", word.occurrences, word.example) for word in table]
    text = format_table(rows, "," if ".csv" in map(str.lower, Path(path).suffixes) else "\t")
    with destination.open() as file:
        # Excel knows UTF-8 only by its byte order mark.
        file.write(text.encode("utf-8-sig" if is_regular_output(path) else "utf-8"))


def _guesses(
    sample: Sequence[Sentence], parser: Parser, keys: Sequence[str]
) -> dict[str, list[_Guess]]:
    """Return the model's guesses for a few occurrences of each form that the sample has."""
    wanted, needed = Counter(dict.fromkeys(keys, OCCURRENCES)), []
    for sentence in sample:
        own = list(map(form_key, sentence.forms))
        if any(wanted[key] > 0 for key in own):
            wanted.subtract(own)
            needed.append(sentence)
    guesses: dict[str, list[_Guess]] = {key: [] for key in keys}
    with progress_bar("parsing", "words", sum(map(len, needed))) as bar:
        for chunk in chunked(needed, CHUNK_WORDS):
            for result in parser.predict(chunk, confidence=True):
                for key, guess in _word_guesses(result):
                    if key in guesses:
                        guesses[key].append(guess)
            bar.update(sum(map(len, chunk)))
    return {key: found for key, found in guesses.items() if found}


def _word_guesses(result: ParseResult) -> Iterator[tuple[str, _Guess]]:
    forms, tags = result.sentence.forms, result.sentence.upos
    probabilities = result.confidence.get("upos") or [None] * len(forms)
    for at, form in enumerate(forms):
        context = forms[max(at - CONTEXT_WORDS, 0) : at + CONTEXT_WORDS + 1]
        upos = "" if tags[at] == BLANK else tags[at]
        yield form_key(form), _Guess(upos, probabilities[at] or 0, " ".join(context))
