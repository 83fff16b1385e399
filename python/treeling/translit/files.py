"""This module romanises treebanks and text files."""

from collections.abc import Iterator

from treeling import _core
from treeling._util.batching import chunked
from treeling._util.files import StrPath, display_name
from treeling.corpus import Format, Sentence, open_reader, serialize
from treeling.corpus.drafts import with_mark_of
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.translit.fit import warn_of_misfit
from treeling.translit.schemes import Scheme, SchemeLike, load_scheme
from treeling.translit.text import romanize_text

__all__ = ["CHUNK_WORDS", "romanize_file", "romanize_sentence"]

CHUNK_WORDS = 20_000


def romanize_sentence(
    sentence: Sentence, scheme: SchemeLike = None, *, misc: bool = False
) -> Sentence:
    """Replace forms, lemmas and `# text`; or with `misc`, only add `Translit=` to MISC."""
    return with_mark_of(sentence, load_scheme(scheme).romanize_sentence(sentence, misc))


def romanize_file(
    path: StrPath,
    output: StrPath | None,
    scheme: SchemeLike = None,
    *,
    format: Format = "auto",
    misc: bool = False,
    lenient: bool = False,
    force: bool = False,
) -> None:
    """Romanise a file: CoNLL-U as by `romanize_sentence`, and text with its lines and spacing.

    Only `force` replaces a file that may be a person's work.
    """
    inputs = [] if misc else [path]
    if scheme is not None and not isinstance(scheme, Scheme):
        inputs.append(scheme)
    destination = Destination(output, inputs, force=force, keeps=path)
    scheme = load_scheme(scheme)
    # The input is closed first, since Windows cannot replace an open file.
    with destination.open() as file, open_reader(path, format, lenient=lenient) as reader:
        if reader.is_conllu:
            chunks = serialize(_romanized_sentences(reader, scheme, misc))
        elif misc:
            raise InputError(
                f"{display_name(path)}: is plain text, which has no MISC column. "
                "Leave out --misc, or give CoNLL-U."
            )
        else:
            chunks = romanize_text(reader, scheme, display_name(path))
        file.writelines(chunk.encode() for chunk in chunks)


def _romanized_sentences(
    reader: _core.conllu.Reader, scheme: Scheme, misc: bool
) -> Iterator[Sentence]:
    for index, sentences in enumerate(chunked(reader, CHUNK_WORDS)):
        if index == 0:
            warn_of_misfit(scheme, (form for sentence in sentences for form in sentence.forms))
        yield from (romanize_sentence(sentence, scheme, misc=misc) for sentence in sentences)
