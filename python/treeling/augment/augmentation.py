"""This module runs an augmentation, from the raw files to the written treebank."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, get_args

from treeling._util import distributed
from treeling._util.files import (
    Paths,
    StrPath,
    as_list,
    can_be_reread,
    display_name,
    is_regular_output,
    open_input,
)
from treeling._util.hashes import fingerprint
from treeling._util.locks import locked
from treeling._util.progress import log
from treeling.augment.languages import files_by_language
from treeling.augment.methods import Anchor, Method, PseudoLabeller, mark_artificial
from treeling.augment.shards import Shards
from treeling.corpus import Format, Sentence
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.parser import Parser, as_parser
from treeling.rawtext.files import candidate_files
from treeling.rawtext.filtering import FilterStats, SentenceFilter, read_excluded
from treeling.rawtext.keys import text_key

DEFAULT_METHOD: Method = "anchored"
DEFAULT_SENTENCES = 300


class Summary(NamedTuple):
    """A summary counts the sentences of one language that were read, dropped and written."""

    stats: FilterStats
    written: int


def augment(
    raw: Paths | Mapping[str, Paths],
    model: StrPath | Parser | None,
    output: StrPath | None,
    *,
    method: Method = DEFAULT_METHOD,
    sentences: int = DEFAULT_SENTENCES,
    read: int | None = None,
    exclude: Paths = None,
    summary: StrPath | None = None,
    seed: int = 0,
    lexicon: Paths = None,
    format: Format = "auto",
    anchor: Anchor = Anchor(),  # noqa: B008
    force: bool = False,
) -> dict[str, Summary]:
    """Write that many model-labelled sentences of each language, or all of them for 0.

    `raw` maps languages to files and folders, or lists those that `languages_in` can name. At most
    `read` sentences of each are used, and none of the `exclude` files. `summary` gets the counts as
    JSON. Parsed text waits in OUTPUT.shards, so the same call goes on where it was stopped.
    Only `force` replaces a file that may be a person's work.
    """
    if method not in get_args(Method):
        raise InputError(f"there is no method {method}. Use {', '.join(get_args(Method))}.")
    if sentences < 0:
        raise InputError(f"{sentences} sentences cannot be written. Give 0 for all of them.")
    if read is not None and read < 1:
        raise InputError(f"{read} sentences cannot be read. Give 1 or more, or leave it out.")
    languages = files_by_language(raw, format)
    inputs = [file for path in as_list(exclude) for file in candidate_files(path)]
    inputs += (file for files in languages.values() for file in files)
    _check_files(inputs, [path for path in (output, summary) if path and path != "-"])
    destination = Destination(output, inputs, force=force)
    summary_destination = Destination(summary or None, inputs, force=force)
    destination.check()
    summary_destination.check()
    parser = as_parser(model, lexicon)
    excluded = read_excluded(exclude, format, parser.segmenter)
    sentence_filter = SentenceFilter(excluded, format, segmenter=parser.segmenter)
    if not parser.model.network.vocabulary.has_trees:
        raise InputError("the model has learned no trees. Give one that was trained with heads.")
    with ExitStack() as stack:
        folder = _shard_folder(output, stack)
        shards = Shards(folder, parser, with_arcs=method == "anchored")
        labeller = PseudoLabeller(parser, method, sentences, seed, anchor)
        stats_by_language = {language: FilterStats() for language in languages}
        paths = {}
        for language, files in languages.items():
            usable = islice(sentence_filter.sentences(files, stats_by_language[language]), read)
            paths[language] = shards.fill(labeller.worth_parsing(usable), language)
        if not any(paths.values()):
            found = "; ".join(
                f"{language}: {stats}" for language, stats in stats_by_language.items()
            )
            raise InputError(f"there is no usable sentence. {found}. Give other text, as UTF-8.")
        written = distributed.run_on_main(lambda: _write(labeller, shards, paths, destination))
    for language, stats in stats_by_language.items():
        log.info("%s: %s; wrote %s", language, stats, f"{written[language]:,}")
        if not written[language]:
            log.warning("warning: %s has no usable sentence", language)
    if summary and distributed.rank() == 0:
        counts = {
            name: vars(stats) | {"written": written[name]}
            for name, stats in stats_by_language.items()
        }
        with summary_destination.open() as file:
            file.write(
                json.dumps(counts, ensure_ascii=False, indent=1).encode(errors="backslashreplace")
            )
    return {
        language: Summary(stats_by_language[language], written[language]) for language in languages
    }


def _write(
    labeller: PseudoLabeller, shards: Shards, paths: dict[str, list[Path]], destination: Destination
) -> dict[str, int]:
    written = dict.fromkeys(paths, 0)

    def labelled() -> Iterator[Sentence]:
        for language, own in paths.items():
            for sentence in labeller.trees(partial(shards.read, own)) if own else ():
                written[language] += 1
                # The hash keeps IDs apart when the outputs of several runs are joined.
                suffix = f"{fingerprint(text_key(sentence)) % 16**8:08x}"
                name = display_name(f"{language}-{written[language]}-{suffix}")
                yield mark_artificial(sentence, name, labeller.method)

    destination.write(labelled())
    shards.clear()
    return written


def _check_files(inputs: Sequence[StrPath], outputs: Sequence[StrPath]) -> None:
    """Refuse inputs that cannot be opened and outputs that clash, before any parsing."""
    for path in filter(can_be_reread, inputs):
        with open_input(path):
            pass
    if len({Path(output).resolve() for output in outputs}) < len(outputs):
        raise InputError(f"{outputs[0]}: is the summary too. Choose another name.")


def _shard_folder(output: StrPath | None, stack: ExitStack) -> Path:
    if output is None or not is_regular_output(output):
        if distributed.count() > 1:
            raise InputError("several processes need a file to write to. Name one with --output.")
        return Path(stack.enter_context(tempfile.TemporaryDirectory()), "shards")
    stack.enter_context(locked(Path(output)))
    return Path(f"{output}.shards")
