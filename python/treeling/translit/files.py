"""Romanising treebanks and text files."""

from collections.abc import Iterator

from treeling import _core
from treeling.batching import cut_chunks
from treeling.corpus import Format, Sentence, open_reader
from treeling.errors import InputError
from treeling.files import StrPath, check_output, display_name, open_output
from treeling.translit.fit import warn_of_misfit
from treeling.translit.schemes import Scheme, SchemeLike, load_scheme

CHUNK_WORDS = 20_000


def romanize_sentence(
    sentence: Sentence, scheme: SchemeLike = None, *, misc: bool = False
) -> Sentence:
    """Replace forms, lemmas and `# text`; or with `misc`, only add `Translit=` to MISC."""
    return load_scheme(scheme).romanize_sentence(sentence, misc)


def romanize_file(
    path: StrPath,
    output: StrPath | None,
    scheme: SchemeLike = None,
    *,
    format: Format = "auto",
    misc: bool = False,
    lenient: bool = False,
) -> None:
    """CoNLL-U stays CoNLL-U, as by `romanize_sentence`. Text keeps its lines and spacing."""
    check_output(output, () if misc else path)
    check_output(output, None if isinstance(scheme, Scheme) else scheme)
    scheme = load_scheme(scheme)
    with open_reader(path, format, lenient=lenient) as reader, open_output(output) as file:
        if reader.is_conllu:
            chunks = _treebank_chunks(reader, scheme, misc)
        elif misc:
            raise InputError(
                f"{display_name(path)}: is plain text, which has no MISC column. "
                "Leave out --misc, or give CoNLL-U."
            )
        else:
            chunks = _text_chunks(reader, scheme)
        file.writelines(chunk.encode() for chunk in chunks)


def _treebank_chunks(reader: _core.conllu.Reader, scheme: Scheme, misc: bool) -> Iterator[str]:
    for index, sentences in enumerate(cut_chunks(reader, CHUNK_WORDS)):
        if index == 0:
            warn_of_misfit(scheme, (form for sentence in sentences for form in sentence.forms))
        yield from (str(scheme.romanize_sentence(sentence, misc)) for sentence in sentences)


def _text_chunks(reader: _core.conllu.Reader, scheme: Scheme) -> Iterator[str]:
    for index, text in enumerate(iter(reader.read_text, "")):
        if index == 0:
            warn_of_misfit(scheme, text)
        yield "\n".join(scheme.romanize(text.split("\n")))
