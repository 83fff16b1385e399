"""`treeling.select` chooses the sentences that a model would learn the most from."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

from treeling._util.batching import chunked
from treeling._util.files import Paths, StrPath, as_list, check_output, display_name
from treeling._util.progress import log, progress_bar
from treeling.corpus import Format, Sentence
from treeling.corpus.confidence import of_arcs
from treeling.corpus.drafts import human_part
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.parser import CHUNK_WORDS, Parser, ParseResult, as_parser
from treeling.rawtext.filtering import FilterStats, SentenceFilter, read_excluded
from treeling.rawtext.keys import sample_key
from treeling.translit import normalize

__all__ = ["select"]

DEFAULT_SENTENCES = 32
# A sentence costs its words and this many more, which keeps headings and fragments out.
SENTENCE_COST = 1
# How much uncertainty about a tag counts, beside that about an arc.
TAG_WEIGHT = 0.5
# What is left of a feature's weight each time that it is chosen.
DECAY = 0.5


def select(
    source: StrPath,
    model: StrPath | Parser | None = None,
    output: StrPath | None = None,
    *,
    sentences: int | None = None,
    words: int | None = None,
    exclude: Paths = None,
    pool: int = 5000,
    format: Format = "auto",
    force: bool = False,
    lexicon: Paths = None,
) -> list[Sentence]:
    """Return drafts of the sentences most worth annotating, the most useful first.

    There are as many as `sentences`, or enough for `words`.
    They come from a sample of `pool` sentences of the text or CoNLL-U, less those that the model
    has learned, those in `exclude` and those with a person's whole tree. A person's other cells
    are kept, and do not affect the choice. Comments show each sentence's neighbours.
    The drafts are also written to `output`. Only `force` replaces a person's work there.
    """
    if min(n for n in (sentences, words, pool) if n is not None) < 1:
        raise InputError("sentences, words and pool must each be at least 1.")
    check_output(output, [*as_list(exclude), *as_list(lexicon)])
    destination = Destination(output, source, force=force)
    destination.check()
    parser, name = as_parser(model, lexicon), display_name(source)
    excluded = read_excluded(exclude, format, parser.segmenter)
    sentence_filter = SentenceFilter(excluded, format, segmenter=parser.segmenter, for_people=True)
    stats = FilterStats()
    text = _unlearned(sentence_filter.sentences(source, stats), parser, stats, name)
    sample = _sample(text, max(pool, sentences or 0), stats, name)
    stats.report(name)
    chosen = _choose(sample, parser, sentences, words)
    drafts = [*parser.annotate(map(human_part, chosen), name, keep=True, confidence=True)]
    if output is not None:
        destination.write(drafts)
    return drafts


def _unlearned(
    text: Iterable[Sentence], parser: Parser, stats: FilterStats, name: str
) -> Iterator[Sentence]:
    for sentence in text:
        if parser.model.summary.is_annotated(sentence):
            stats.skip("annotated already", f"{name}, line {sentence.line}")
        else:
            yield sentence


def _sample(text: Iterable[Sentence], size: int, stats: FilterStats, name: str) -> list[Sentence]:
    """Return a sample of the sentences that lack a person's tree, or of all if none does."""
    lines_with_trees = []

    def order(sentence: Sentence) -> tuple[bool, int]:
        if has_tree := _has_tree(sentence):
            lines_with_trees.append(sentence.line)
        return has_tree, sample_key(sentence)

    sample = heapq.nsmallest(size, text, order)
    if unchecked := [sentence for sentence in sample if not _has_tree(sentence)]:
        for line in lines_with_trees:
            stats.skip("annotated already", f"{name}, line {line}")
        return unchecked
    if sample:
        log.warning("warning: %s: every sentence has a tree, so the choice is among those", name)
    return sample


def _has_tree(sentence: Sentence) -> bool:
    return None not in sentence.heads and None not in human_part(sentence).heads


def _choose(
    sample: Sequence[Sentence], parser: Parser, sentences: int | None, words: int | None
) -> list[Sentence]:
    log.info("Choosing among %s sentences", f"{len(sample):,}")
    parsed: list[ParseResult] = []
    with progress_bar("parsing", "words", sum(map(len, sample))) as bar:
        for chunk in chunked(sample, CHUNK_WORDS):
            parsed += parser.predict(chunk, confidence=True)
            bar.update(sum(map(len, chunk)))
    most = sentences or (len(parsed) if words else DEFAULT_SENTENCES)
    chosen, n_words = [], 0
    for index in rank(parsed):
        chosen.append(sample[index])
        n_words += len(sample[index])
        if len(chosen) == most or (words and n_words >= words):
            break
    return chosen


def rank(parsed: Sequence[ParseResult]) -> Iterator[int]:
    """Yield the indices of the parses, the most useful first.

    The choice is greedy, by uncertainty per word about features that are common and not yet chosen.
    """
    uncertainties = [dict(_uncertain_features(result)) for result in parsed]
    weights: dict[Hashable, float] = dict(Counter(chain.from_iterable(uncertainties)))

    def value(index: int) -> float:
        features = uncertainties[index].items()
        gain = sum(weights[feature] * uncertainty for feature, uncertainty in features)
        return gain / (len(parsed[index].sentence) + SENTENCE_COST)

    # Values only fall, so one that still leads after being refreshed is the best.
    heap = sorted((-value(index), index) for index in range(len(parsed)))
    while heap:
        _, index = heapq.heappop(heap)
        fresh = (-value(index), index)
        if heap and fresh > heap[0]:
            heapq.heappush(heap, fresh)
            continue
        yield index
        for feature in uncertainties[index]:
            weights[feature] *= DECAY


def _uncertain_features(result: ParseResult) -> Iterator[tuple[Hashable, float]]:
    """Yield features of each word, with the probability that the parser has that word wrong."""
    sentence = result.sentence
    tags, heads, relations = sentence.upos, sentence.heads, sentence.deprels
    certain = [1.0] * len(sentence)
    tag_probabilities = result.confidence.get("upos") or certain
    arc_probabilities = of_arcs(result.confidence) or certain
    for word, form in enumerate(map(str.lower, normalize(sentence.forms))):
        uncertainty = TAG_WEIGHT * _error(tag_probabilities[word]) + _error(arc_probabilities[word])
        head = heads[word]
        arc = (tags[word], tags[head - 1] if head else None, (head or 0) > word)
        yield form, uncertainty
        yield ("ending", form[-3:]), uncertainty
        yield arc, uncertainty
        yield (*arc, relations[word], form[-2:]), uncertainty
        yield ("neighbours", *tags[max(word - 1, 0) : word + 2]), uncertainty


def _error(probability: float | None) -> float:
    return 0 if probability is None else 1 - probability
