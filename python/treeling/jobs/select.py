"""`treeling.select`: the sentences that a model would learn the most from."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from treeling._util.files import Paths, StrPath, as_list, check_output, display_name
from treeling._util.progress import log
from treeling.corpus import Format, Sentence
from treeling.corpus.confidence import of_arcs, read_confidence
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.parser import Parser, load
from treeling.rawtext.filtering import FilterStats, SentenceFilter, read_excluded
from treeling.rawtext.keys import sample_key
from treeling.translit import normalize

DEFAULT_SENTENCES = 32
# A sentence costs its words and this many more, which keeps headings and fragments out.
SENTENCE_COST = 1
# How much doubt of a tag counts, beside doubt of an arc.
TAG_WEIGHT = 0.5
# What is left of a trait's worth each time that it is chosen.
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
) -> list[Sentence]:
    """Parsed, with confidence, and the most useful first: as many `sentences`, or `words`.

    They come from a sample of `pool` sentences of the text or CoNLL-U, less those that the model
    has learned and those in `exclude`. Annotation that they have is kept, and does not
    affect the choice. They are also written to `output`, which only `force` replaces.
    """
    if min(n for n in (sentences, words, pool) if n is not None) < 1:
        raise InputError("sentences, words and pool must each be at least 1.")
    check_output(output, [source, *as_list(exclude)], force=force)
    destination = Destination(output, force=True)
    parser, name = model if isinstance(model, Parser) else load(model), display_name(source)
    excluded = read_excluded(exclude, format, parser.segmenter)
    sentence_filter = SentenceFilter(excluded, format, segmenter=parser.segmenter, for_people=True)
    stats = FilterStats()

    def unannotated() -> Iterator[Sentence]:
        for sentence in sentence_filter.sentences(source, stats):
            if parser.model.summary.is_annotated(sentence):
                stats.skip("annotated already", f"{name}, line {sentence.line}")
            else:
                yield sentence

    sample = heapq.nsmallest(max(pool, sentences or 0), unannotated(), sample_key)
    stats.report(name)
    log.info("Choosing among %s sentences", f"{len(sample):,}")
    parsed = [*parser.annotate(sample, name, confidence=True)]
    most = sentences or (len(parsed) if words else DEFAULT_SENTENCES)
    chosen, n_words = [], 0
    for index in rank(parsed):
        chosen.append(index)
        n_words += len(parsed[index])
        if len(chosen) == most or (words and n_words >= words):
            break
    drafts = [*parser.annotate((sample[i] for i in chosen), name, keep=True, confidence=True)]
    if output is not None:
        destination.write(drafts)
    return drafts


def rank(parsed: Sequence[Sentence]) -> Iterator[int]:
    """Greedily, by doubt per word, about things that are common and not yet chosen."""
    doubts = [dict(_doubts(sentence)) for sentence in parsed]
    worth: dict[Hashable, float] = dict(Counter(trait for own in doubts for trait in own))

    def value(index: int) -> float:
        gain = sum(worth[trait] * doubt for trait, doubt in doubts[index].items())
        return gain / (len(parsed[index]) + SENTENCE_COST)

    # Values only fall, so one that still leads after being refreshed is the best.
    heap = sorted((-value(index), index) for index in range(len(parsed)))
    while heap:
        _, index = heapq.heappop(heap)
        fresh = (-value(index), index)
        if heap and fresh > heap[0]:
            heapq.heappush(heap, fresh)
            continue
        yield index
        for trait in doubts[index]:
            worth[trait] *= DECAY


def _doubts(sentence: Sentence) -> Iterable[tuple[Hashable, float]]:
    """Traits of its words, each with the chance that the parser has that word wrong."""
    confidence, tags = read_confidence(sentence), sentence.upos
    words = zip(
        map(str.lower, normalize(sentence.forms)),
        sentence.heads,
        sentence.deprels,
        *(
            [1 if chance is None else chance for chance in column or [None] * len(sentence)]
            for column in (confidence.get("upos"), of_arcs(confidence))
        ),
        strict=True,
    )
    for at, (form, head, relation, of_tag, of_arc) in enumerate(words):
        doubt = TAG_WEIGHT * (1 - of_tag) + (1 - of_arc)
        arc = (tags[at], tags[head - 1] if head else None, (head or 0) > at)
        traits = (
            form,
            ("ending", form[-3:]),
            arc,
            (*arc, relation, form[-2:]),
            ("neighbours", *tags[max(at - 1, 0) : at + 2]),
        )
        yield from ((trait, doubt) for trait in traits)
