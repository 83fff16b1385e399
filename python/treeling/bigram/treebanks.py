"""This module learns a table from files, and parses files with a table."""

from collections.abc import Iterable, Iterator, Sequence

from treeling import corpus
from treeling._util.batching import chunked
from treeling._util.files import StrPath, display_name
from treeling._util.progress import log, progress_bar
from treeling.bigram.examples import Example
from treeling.bigram.learning import ITERATIONS, SMOOTHING, Fit, fit
from treeling.bigram.table import Table
from treeling.corpus import Format, Sentence
from treeling.corpus.drafts import human_annotation_hash, with_draft_mark
from treeling.corpus.outputs import Destination
from treeling.errors import InputError

__all__ = ["SENTENCES_AT_ONCE", "fit_files", "parse_file", "with_heads"]

SENTENCES_AT_ONCE = 4096


def fit_files(
    paths: Iterable[StrPath],
    output: StrPath,
    *,
    format: Format = "auto",
    lenient: bool = False,
    uniform: bool = False,
    iterations: int = ITERATIONS,
    smoothing: float = SMOOTHING,
    leave_one_out: bool = False,
    force: bool = False,
) -> Fit:
    """Run `fit` on CoNLL-U or text files, and save the table. `uniform` ignores their heads."""
    paths = list(paths)
    destination = Destination(output, paths, force=force)
    destination.check()
    examples = (example for path in paths for example in _examples(path, format, lenient, uniform))
    with destination.open() as file:
        result = fit(
            examples, iterations=iterations, smoothing=smoothing, leave_one_out=leave_one_out
        )
        result.table.write(file)
    return result


def parse_file(
    table: Table,
    path: StrPath,
    output: StrPath | None,
    *,
    format: Format = "auto",
    lenient: bool = False,
    force: bool = False,
) -> None:
    """Give each sentence of a CoNLL-U or text file the table's best tree, as `with_heads` does.

    The sentences are marked as drafts. Only `force` replaces a file that may be a person's work.
    """

    def parsed() -> Iterator[Sentence]:
        sentences, name = corpus.read_input(path, format, lenient=lenient), display_name(path)
        with progress_bar("parsing", "sentences", None) as bar:
            for chunk in chunked(sentences, SENTENCES_AT_ONCE, lambda _: 1):
                examples = (Example(s.forms, origin=f"{name}, line {s.line}") for s in chunk)
                yield from map(_draft, chunk, table.parse(examples))
                bar.update(len(chunk))

    Destination(output, path, force=force, keeps=path).write(parsed())


def _draft(sentence: Sentence, heads: Sequence[int]) -> Sentence:
    parsed = with_heads(sentence, heads)
    if human_annotation_hash(sentence) is None:
        return with_draft_mark(parsed)
    return with_draft_mark(parsed, given=sentence.annotated(heads=[None] * len(sentence)))


def with_heads(sentence: Sentence, heads: Sequence[int]) -> Sentence:
    """Return a copy with this tree. Its root is `root`; a former root or a blank is `dep`."""
    deprels = []
    for head, relation in zip(heads, sentence.deprels, strict=True):
        if head == 0:
            deprels.append("root")
        elif corpus.base_relation(relation) in ("root", corpus.BLANK):
            deprels.append("dep")
        else:
            deprels.append(relation)
    return sentence.annotated(heads=heads, deprels=deprels)


def _examples(path: StrPath, format: Format, lenient: bool, uniform: bool) -> Iterator[Example]:
    name = display_name(path)
    faulty, first_problem = 0, ""
    sentence = None
    for sentence in corpus.read_input(path, format, lenient=lenient):
        if not uniform and (problems := sentence.training_problems()):
            faulty += 1
            first_problem = first_problem or problems[0]
        heads = None if uniform else sentence.heads
        yield Example(sentence.forms, heads, None, f"{name}, line {sentence.line}")
    if sentence is None:
        raise InputError(f"{name}: has no sentences. Name a CoNLL-U or text file that has some.")
    if faulty:
        message = (
            "warning: %s: %d sentence(s) with faulty annotation were used as they are. First, %s"
        )
        log.warning(message, name, faulty, first_problem)
