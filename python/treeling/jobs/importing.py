"""`treeling.import_files` converts interlinear or plain text to unannotated CoNLL-U."""

import json
import re
from collections.abc import Iterator

from treeling import corpus, interlinear
from treeling._util.files import Paths, StrPath, as_list, check_output, display_name, open_input
from treeling.corpus import Format, Segmenter, Sentence
from treeling.corpus.outputs import Destination
from treeling.errors import InputError, ModelError, brief
from treeling.interlinear import Choices
from treeling.model.storage.download import find_folder

__all__ = ["import_files"]

_MANIFEST = "model.json"
_TABLE_NAME = re.compile(r"\.[ct]sv(\.gz|\.xz)?$", re.IGNORECASE)


def import_files(
    sources: Paths,
    output: StrPath | None = None,
    *,
    tiers: Choices | None = None,
    model: StrPath | None = None,
    format: Format = "auto",
    force: bool = False,
) -> None:
    """Convert texts to one CoNLL-U file, on standard output unless `output` is given.

    They are files of FLEx, ELAN or Toolbox, tables of examples, or plain text. `tiers` names the
    tier, marker or column of a role, as in `{"gloss": "gn"}`. Plain text is cut as `model` cuts it.
    """
    if not (paths := as_list(sources)):
        raise InputError("there is nothing to import. Name a file.")
    interlinear.check_choices(choices := tiers or {})
    check_output(output, paths)
    # With one input named, an untouched output of an earlier run on it may be replaced.
    destination = Destination(output, paths[0], force=force)
    destination.check()
    segmenter = None if model is None else _segmenter_of(model)
    sentences = (each for path in paths for each in _read(path, format, choices, segmenter))
    destination.write(interlinear.with_unique_ids(sentences))


def _read(
    path: StrPath, format: Format, choices: Choices, segmenter: Segmenter | None
) -> Iterator[Sentence]:
    with open_input(path) as file:
        # Tatoeba's downloads have such names too, but begin with a sentence's number.
        start = file.peek(1)[:1]
        is_table = bool(start and _TABLE_NAME.search(str(path))) and not start.isdigit()
        if reader := interlinear.reader_for(file, path, format, is_table=is_table or bool(choices)):
            yield from reader.sentences(file, path, choices)
            return
        plain = corpus.reader_of(file, path, format, lenient=False, segmenter=segmenter)
        first = next(plain, None)
        if first is None:
            raise InputError(f"{display_name(path)}: has no text. Check the path.")
        if plain.is_conllu:
            raise InputError(
                f"{display_name(path)}: is CoNLL-U already, which every command reads. "
                "If it is prose that only looks so, use --format text."
            )
        yield first
        yield from plain


def _segmenter_of(model: StrPath) -> Segmenter | None:
    """Return a model's segmenter. Opening the whole model would take torch and its encoder."""
    manifest = find_folder(model, [_MANIFEST]) / _MANIFEST
    try:
        stored = dict(json.loads(manifest.read_bytes())).get("segmenter")
        return Segmenter(json.dumps(stored)) if stored else None
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(
            f"{model}: not a model, or a damaged one: {brief(error)}. "
            "Name a folder that `treeling train` wrote."
        ) from error
