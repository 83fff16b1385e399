"""This module puts corrected sentences back into their places in the corpus."""

from typing import NamedTuple

from treeling._util.files import Paths, StrPath, as_list, display_name, is_same_file, open_input
from treeling._util.progress import log
from treeling.corpus import Format, Sentence, is_conllu_file, read
from treeling.corpus.drafts import HOW_TO_CHECK, human_part
from treeling.corpus.outputs import Destination
from treeling.corpus.treebank_files import treebank_files
from treeling.errors import InputError
from treeling.interlinear import read_input, reader_for
from treeling.merging.merger import Merger, Problem
from treeling.view.trees import printable

__all__ = ["MergeResult", "merge"]


class MergeResult(NamedTuple):
    """The result of a merge is the corpus's sentences, and what a person should look at."""

    sentences: list[Sentence]
    problems: list[Problem]


def merge(
    corpus: StrPath,
    batches: Paths,
    output: StrPath | None = None,
    *,
    format: Format = "auto",
    lenient: bool = False,
    force: bool = False,
) -> MergeResult:
    """Return the corpus with the corrected sentences of the batches in their places.

    Confidence, highlights and draft marks are removed. Of an untouched draft, only what a person
    wrote is taken. The result is also written to `output`, which may be the corpus itself if that
    is CoNLL-U. Only `force` replaces another file whose work would be lost.
    """
    # A folder of batches may hold the corpus, and the result of an earlier merge.
    files = [
        file
        for given in as_list(batches)
        for file in treebank_files(given)
        if file is given or not (is_same_file(file, corpus) or is_same_file(file, output))
    ]
    if [corpus, *files].count("-") > 1:
        raise InputError("standard input can be read only once. Name files for the others.")
    is_in_place = output is not None and is_same_file(corpus, output) and _is_conllu(output, format)
    if is_in_place:
        destination = Destination(output, files, keeps=corpus)
    else:
        destination = Destination(output, [corpus, *files], force=force)
    name, sentences = display_name(corpus), list(read_input(corpus, format, lenient=lenient))
    if not sentences:
        raise InputError(f"{name}: has no sentences. Name the file that the batches come from.")
    merger = Merger(name, sentences, replaces_corpus=is_in_place and not force)
    for file in files:
        if not (batch := list(read(file, lenient=lenient))):
            log.warning("warning: %s: has no sentences. Was it saved whole?", display_name(file))
        merger.add(display_name(file), batch)
    result = MergeResult(list(merger.sentences()), merger.problems)
    for problem in result.problems:
        log.warning("warning: %s", printable(str(problem)))
    if merger.n_drafts:
        log.warning(
            "warning: %d sentences of the batches are untouched drafts, so the model's cells in "
            "them are not merged. %s",
            merger.n_drafts,
            HOW_TO_CHECK,
        )
    if output is not None:
        destination.write(result.sentences)
    log.info(
        "Merged %d corrected sentences; there are %d in all",
        merger.n_corrected,
        len(result.sentences),
    )
    if n_unfinished := sum(None in human_part(each).heads for each in result.sentences):
        log.info("%d of them still lack a whole tree that a person has checked", n_unfinished)
    return result


def _is_conllu(path: StrPath, format: Format) -> bool:
    with open_input(path) as file:
        is_interlinear = reader_for(file, path, format) is not None
    return not is_interlinear and is_conllu_file(path, format)
