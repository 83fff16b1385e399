"""What a request to /process asks for."""

import codecs
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import TypeVar

from fastapi import HTTPException

from treeling import corpus
from treeling.corpus import BLANK, Sentence, drafts
from treeling.corpus.confidence import without_confidence
from treeling.errors import InputError
from treeling.model.constraints import check_given
from treeling.parser import Parser
from treeling.server import udpipe
from treeling.server.queue import Task
from treeling.view.notebook import draw_first

MAX_WORDS = 200_000
MOST_DRAWN = 200
Choice = TypeVar("Choice")


class Job:
    """Refuses all that is wrong with the request before any of it is parsed."""

    def __init__(self, parameters: Mapping[str, bytes], parsers: Mapping[str, Parser]) -> None:
        if "data" not in parameters:
            raise InputError("the parameter 'data' is missing. Put the text or CoNLL-U in it.")
        self.options = options = {
            name: value[:1000].decode(errors="replace") for name, value in parameters.items()
        }
        wanted = options.get("model", "")
        self.model = next(
            (n for n in (wanted, *parsers) if n in parsers and n.startswith(wanted)), wanted
        )
        parser = _choose("model", self.model, parsers)
        output, _, settings = options.get("output", "").partition("=")
        self.write = _choose("output", output or "conllu", udpipe.OUTPUTS)
        self.output_options = udpipe.option_names(settings)
        self.tags = options.get("tagger", "none") != "none"
        self.parses = options.get("parser", "none") != "none"
        self.sentences = self._read(parameters["data"], parser)
        keep = "keep" in options
        if self.tags != self.parses and not keep:
            self.sentences = [*map(self._without_asked_columns, self.sentences)]
            keep = self.parses  # a new tree over the given tags
        if keep:
            check_given(self.sentences, "data")
        self.task = Task(parser, keep, confidence="confidence" in options)

    def reply(self, parsed: Sequence[Sentence]) -> dict[str, object]:
        if self.tags != self.parses:
            parsed = [*map(self._asked_columns, self.sentences, parsed)]
        result = "".join(self.write(parsed, self.output_options))
        reply = {"model": self.model, "acknowledgements": [], "result": result}
        return reply | (
            {"trees": draw_first(parsed, MOST_DRAWN)} if "trees" in self.options else {}
        )

    def _read(self, data: bytes, parser: Parser) -> list[Sentence]:
        name, _, settings = (self.options.get("input") or "conllu").partition("=")
        format, segmenter = _choose("input", name, {**udpipe.INPUTS, "auto": "auto"}), None
        if "tokenizer" in self.options:
            format, settings = "auto" if name == "auto" else "text", self.options["tokenizer"]
            segmenter = parser.segmenter
        flags = udpipe.option_names(settings)
        if "presegmented" in flags and format == "text":
            format = "lines"
        reader = corpus.reader_of(
            BytesIO(data), "data", format, lenient=False, segmenter=segmenter, quiet=True
        )
        sentences, n_words = [], 0
        for sentence in reader:
            sentences.append(sentence)
            n_words += len(sentence)
            if n_words > MAX_WORDS:
                raise HTTPException(
                    413, f"the data has over {MAX_WORDS:,} words. Send it in parts."
                )
            if len(sentence) > corpus.MAX_WORDS:
                raise InputError(
                    f"data, line {sentence.line}: the sentence has over {corpus.MAX_WORDS:,} "
                    "words. Split it."
                )
        if format in ("text", "lines") and "normalized_spaces" in flags:
            sentences = [*map(udpipe.with_single_spaces, sentences)]
        if format in ("text", "lines") and "ranges" in flags:
            is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            sentences = udpipe.with_ranges(sentences, data.decode("utf-16" if is_wide else "utf-8"))
        return sentences

    def _without_asked_columns(self, sentence: Sentence) -> Sentence:
        blanks = [BLANK] * len(sentence)
        if self.tags:
            cleared = sentence.annotated(lemmas=blanks, upos=blanks, xpos=blanks, feats=blanks)
        else:
            cleared = sentence.annotated(heads=[None] * len(sentence), deprels=blanks)
        return drafts.with_mark_of(sentence, cleared)

    def _asked_columns(self, given: Sentence, parsed: Sentence) -> Sentence:
        columns = ("lemmas", "upos", "xpos", "feats") if self.tags else ("heads", "deprels")
        filled = without_confidence(given).annotated(**{c: getattr(parsed, c) for c in columns})
        if drafts.annotation_hash(filled) == drafts.annotation_hash(given):
            return filled  # the model added nothing, so a person's sentence stays theirs
        return drafts.with_draft_mark(filled, given)


def _choose(what: str, name: str, choices: Mapping[str, Choice]) -> Choice:
    if name not in choices:
        raise InputError(f"there is no {what} {name[:60]!r}. Choose from: {', '.join(choices)}.")
    return choices[name]
