"""This module reads a request to /process, and builds its reply."""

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
from treeling.server.batching import ParseSettings
from treeling.server.ranges import with_ranges
from treeling.view.notebook import draw_first
from treeling.view.trees import DisplayOptions

__all__ = ["ProcessRequest"]

MAX_REQUEST_WORDS = 200_000
MAX_DRAWN_TREES = 200
Choice = TypeVar("Choice")


class ProcessRequest:
    """This is a request to /process. All that is wrong with it is refused before any parsing."""

    def __init__(self, parameters: Mapping[str, bytes], parsers: Mapping[str, Parser]) -> None:
        if "data" not in parameters:
            raise InputError("the parameter 'data' is missing. Put the text or CoNLL-U in it.")
        options = {
            name: value[:1000].decode(errors="replace") for name, value in parameters.items()
        }
        self.options = options
        self.model = _full_name(options.get("model", ""), parsers)
        parser = _choose("model", self.model, parsers)
        output, _, output_options = options.get("output", "").partition("=")
        self.write = _choose("output", output or "conllu", udpipe.OUTPUTS)
        self.output_options = udpipe.option_names(output_options)
        self.runs_tagger = options.get("tagger", "none") != "none"
        self.runs_parser = options.get("parser", "none") != "none"
        self.sentences = self._read(parameters["data"], parser)
        keep = "keep" in options
        if self.runs_tagger != self.runs_parser and not keep:
            self.sentences = [self._without_requested_columns(each) for each in self.sentences]
            keep = self.runs_parser  # a new tree over the given tags
        if keep:
            check_given(self.sentences, "data", parser.model.network.vocabulary.own_root)
        self.settings = ParseSettings(parser, keep, confidence="confidence" in options)

    def reply(self, parsed: Sequence[Sentence]) -> dict[str, object]:
        """Return the JSON of the reply, given the parses of the request's sentences."""
        if self.runs_tagger != self.runs_parser:
            parsed = list(map(self._with_requested_columns, self.sentences, parsed))
        result = "".join(self.write(parsed, self.output_options))
        reply: dict[str, object] = {"model": self.model, "acknowledgements": [], "result": result}
        if "trees" in self.options:
            asked = udpipe.option_names(self.options["trees"])
            shown = DisplayOptions(lemmas="lemmas" in asked, features="features" in asked)
            reply["trees"] = draw_first(parsed, MAX_DRAWN_TREES, shown)
        return reply

    def _read(self, data: bytes, parser: Parser) -> list[Sentence]:
        name, _, input_options = (self.options.get("input") or "conllu").partition("=")
        format = _choose("input", name, {**udpipe.INPUTS, "auto": "auto"})
        segmenter = None
        if "tokenizer" in self.options:
            format = "auto" if name == "auto" else "text"
            input_options = self.options["tokenizer"]
            segmenter = parser.segmenter
        flags = udpipe.option_names(input_options)
        if "presegmented" in flags and format == "text":
            format = "lines"
        reader = corpus.reader_of(
            BytesIO(data), "data", format, lenient=False, segmenter=segmenter, quiet=True
        )
        sentences, n_words = [], 0
        for sentence in reader:
            sentences.append(sentence)
            n_words += len(sentence)
            if n_words > MAX_REQUEST_WORDS:
                raise HTTPException(
                    413, f"the data has over {MAX_REQUEST_WORDS:,} words. Send it in parts."
                )
            if len(sentence) > corpus.MAX_WORDS:
                raise InputError(
                    f"data, line {sentence.line}: the sentence has over {corpus.MAX_WORDS:,} "
                    "words. Split it."
                )
        is_text = format in ("text", "lines", "auto") and not reader.is_conllu
        if is_text and "normalized_spaces" in flags:
            sentences = [udpipe.with_single_spaces(sentence) for sentence in sentences]
        if is_text and "ranges" in flags:
            is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            text = data.decode("utf-16" if is_utf16 else "utf-8")
            sentences = with_ranges(sentences, text, reader)
        return sentences

    def _without_requested_columns(self, sentence: Sentence) -> Sentence:
        blanks = [BLANK] * len(sentence)
        if self.runs_tagger:
            cleared = sentence.annotated(lemmas=blanks, upos=blanks, xpos=blanks, feats=blanks)
        else:
            cleared = sentence.annotated(heads=[None] * len(sentence), deprels=blanks)
        return drafts.with_mark_of(sentence, cleared)

    def _with_requested_columns(self, given: Sentence, parsed: Sentence) -> Sentence:
        columns = ("lemmas", "upos", "xpos", "feats") if self.runs_tagger else ("heads", "deprels")
        predicted = {column: getattr(parsed, column) for column in columns}
        filled = without_confidence(given).annotated(**predicted)
        if drafts.annotation_hash(filled) == drafts.annotation_hash(given):
            return filled  # the model added nothing, so a person's sentence stays theirs
        return drafts.with_draft_mark(filled, given)


def _full_name(prefix: str, parsers: Mapping[str, Parser]) -> str:
    """Return the model of this name, or else the first whose name starts so, as UDPipe does."""
    if prefix in parsers:
        return prefix
    return next((name for name in parsers if name.startswith(prefix)), prefix)


def _choose(what: str, name: str, choices: Mapping[str, Choice]) -> Choice:
    if name not in choices:
        raise InputError(f"there is no {what} {name[:60]!r}. Choose from: {', '.join(choices)}.")
    return choices[name]
