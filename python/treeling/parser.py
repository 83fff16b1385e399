"""The parser annotates sentences with a trained model. All parsing goes through it."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, Unpack, cast, overload

from conllu import SentenceList, TokenList

from treeling import corpus, interlinear
from treeling._util import distributed
from treeling._util.batching import chunked
from treeling._util.devices import using_device
from treeling._util.files import Paths, StrPath, display_name, is_same_file
from treeling._util.progress import log, progress_bar
from treeling.corpus import Sentence
from treeling.corpus.confidence import Confidence, with_confidence
from treeling.corpus.drafts import annotation_hash, is_draft, with_draft_mark
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.lexicon import Lexicon
from treeling.model import folder
from treeling.model.confidence import sentence_confidence
from treeling.model.constraints import Constraints, check_given, with_ud_root
from treeling.model.entries import with_entries
from treeling.model.examples import Example, Featurizer
from treeling.model.inference import ArcProbabilities, Logits, Prediction, Predictor
from treeling.model.inflections import make_lemmatizer, with_lemmas
from treeling.model.labels import write_labels
from treeling.model.migrations import vocabulary_text_to_hash
from treeling.model.pickling import model_from_state, model_state
from treeling.model.rule_decoder import RuleDecoder
from treeling.model.weights import trained_weights
from treeling.view.notebook import ParsedSentence, ParsedText

__all__ = ["CHUNK_WORDS", "ParseOptions", "ParseResult", "Parser", "as_parser", "load"]

# Sentences are sorted by length within a chunk, which bounds memory whatever the file's size.
CHUNK_WORDS = 20_000


class ParseResult(NamedTuple):
    """A parse result is a parsed sentence, with the numbers behind it that were asked for."""

    sentence: Sentence
    arcs: ArcProbabilities | None  # each word's distribution over its heads
    logits: Logits = {}  # noqa: RUF012  # uncalibrated log odds that each label is right
    confidence: Confidence = {}  # noqa: RUF012  # calibrated probabilities, unrounded


class ParseOptions(TypedDict, total=False):
    """These are the options of every way to parse. `Parser` explains them."""

    keep: bool
    confidence: bool


class Parser:
    """A parser tags and parses with a trained model. `treeling.train` and `treeling.load` make one.

    Each way to parse has two options. `keep` leaves the filled cells as they are, and finds the
    best tree around the given arcs. `confidence` writes probabilities into MISC.
    """

    def __init__(
        self,
        model: folder.Model,
        history: Sequence[dict[str, Any]] = (),
        lexicon: Lexicon | None = None,
    ) -> None:
        self.model, network = model, model.network
        self.lexicon = lexicon
        """The dictionary that it reads on top of the model's own, and that is never saved."""
        self.featurizer = Featurizer(network.vocabulary, network.recipe, lexicon)
        inflections = network.vocabulary.memory.inflections
        self.lemmatizer = make_lemmatizer(inflections, self.featurizer.reader.lexicon)
        self.decoder = None
        if network.recipe.decoding.rules:
            self.decoder = RuleDecoder(network.vocabulary, model.rules)
        self.history = list(history)
        """The scores taken during training, if this process trained it."""

    @property
    def segmenter(self) -> corpus.Segmenter | None:
        """The segmenter that cuts text as the model's treebank does, if the model has one."""
        return corpus.with_word_letters(self.model.segmenter)

    def __repr__(self) -> str:
        return f"<Parser trained on {self.model.provenance.sentences:,} sentences>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (model_state(self.model), self.history, self.lexicon)

    @overload
    def parse(self, source: TokenList, **options: Unpack[ParseOptions]) -> TokenList: ...
    @overload
    def parse(
        self, source: str | Iterable[TokenList | list[str]], **options: Unpack[ParseOptions]
    ) -> SentenceList: ...
    @overload
    def parse(self, source: list[str], **options: Unpack[ParseOptions]) -> TokenList: ...
    def parse(
        self, source: str | Iterable[object], **options: Unpack[ParseOptions]
    ) -> TokenList | SentenceList:
        """Return the input tagged and parsed. The input itself is left as it is.

        One sentence, as a list of words or a `TokenList`, gives a `TokenList`.
        Text, be it prose or CoNLL-U, or several sentences, gives a list of them.
        """
        if isinstance(source, str):
            sentences = corpus.from_text(source, "auto", segmenter=self.segmenter)
        elif not isinstance(source, Iterable):
            raise InputError(f"{source!r:.60} cannot be parsed. Give text, words or a TokenList.")
        else:
            items = source if isinstance(source, TokenList) else list(source)
            if isinstance(items, TokenList) or (items and isinstance(items[0], str)):
                return self.parse([cast("list[str]", items)], **options)[0]
            sentences = [_to_sentence(item, number) for number, item in enumerate(items, 1)]
        return ParsedText([*map(ParsedSentence.of, self.annotate(sentences, **options))])

    def parse_file(
        self,
        source: StrPath,
        output: StrPath | None = None,
        *,
        format: corpus.Format = "auto",
        lenient: bool = False,
        force: bool = False,
        **options: Unpack[ParseOptions],
    ) -> None:
        """Stream CoNLL-U or text to CoNLL-U, on standard output unless `output` is given.

        Only `force` replaces a file that may be a person's work.
        Under `torchrun` or `accelerate launch`, the processes share the work and the first writes.
        """
        keeps = source if options.get("keep") else None
        only_adds = False
        if keeps and output and is_same_file(source, output):
            only_adds = corpus.is_conllu_file(output, format)
        destination = Destination(output, () if only_adds else source, force=force, keeps=keeps)
        destination.check()
        sentences = interlinear.read_input(
            source, format, lenient=lenient, segmenter=self.segmenter
        )
        parsed = self._annotate(sentences, display_name(source), distributed.shared_map, options)
        if distributed.rank() == 0:
            destination.write(parsed)
        else:
            deque(parsed, maxlen=0)  # this process does its share, and writes nothing

    def annotate(
        self, sentences: Iterable[Sentence], name: str = "input", **options: Unpack[ParseOptions]
    ) -> Iterator[Sentence]:
        """Yield the parses of a stream of any length, in order. Messages call the stream `name`."""
        return self._annotate(sentences, name, map, options)

    def _annotate(
        self,
        sentences: Iterable[Sentence],
        name: str,
        map_chunks: Callable[..., Iterable[Any]],
        options: ParseOptions,
    ) -> Iterator[Sentence]:
        def annotate_chunk(chunk: list[Sentence]) -> list[Sentence]:
            if options.get("keep"):
                check_given(chunk, name, self.model.network.vocabulary.own_root)
            for sentence in chunk:
                _warn_if_too_long(sentence, name)
            return self.drafts(chunk, **options)

        with progress_bar("parsing", "words", None) as bar:
            for parsed in map_chunks(annotate_chunk, chunked(sentences, CHUNK_WORDS)):
                yield from parsed
                bar.update(sum(map(len, parsed)))

    def drafts(
        self, sentences: Sequence[Sentence], **options: Unpack[ParseOptions]
    ) -> list[Sentence]:
        """Return the parses of a few sentences, marked as drafts unless `keep` added nothing."""
        drafts = []
        for given, result in zip(sentences, self.predict(sentences, **options), strict=True):
            parsed = result.sentence
            if not options.get("keep"):
                drafts.append(with_draft_mark(parsed))
            elif annotation_hash(parsed) == annotation_hash(given):
                drafts.append(parsed)
            else:
                drafts.append(with_draft_mark(parsed, given))
        return drafts

    def examples(self, sentences: Sequence[Sentence], *, keep: bool = False) -> list[Example]:
        """Return the sentences as the network's input, which with `keep` has their filled cells."""
        return [self.featurizer.unlabelled(sentence, keep=keep) for sentence in sentences]

    def relabel(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Return the sentences with their whole trees kept, and all their labels predicted."""
        trees = [Constraints.of_tree(sentence) for sentence in sentences]
        predictor = Predictor(self.model.network, self.featurizer, self.decoder)
        predictions = predictor.predict(sentences, self.examples(sentences), trees)
        pairs = zip(sentences, predictions, strict=True)
        return [self._result(given, prediction, keep=False).sentence for given, prediction in pairs]

    def predict(
        self,
        sentences: Sequence[Sentence],
        examples: Sequence[Example] | None = None,
        *,
        with_arcs: bool = False,
        keep: bool = False,
        confidence: bool = False,
    ) -> list[ParseResult]:
        """Return the results for sentences that fit in memory, without the mark of a draft.

        Their `examples` may be given, to save computing the encoder's vectors again.
        """
        constraints = None
        if keep:
            given = (with_ud_root(s, self.model.network.vocabulary.own_root) for s in sentences)
            constraints = [Constraints.of_filled_cells(s, self.featurizer) for s in given]
        predictor = Predictor(
            self.model.network,
            self.featurizer,
            self.decoder,
            with_arcs=with_arcs,
            with_logits=confidence,
        )
        examples = examples or self.examples(sentences, keep=keep)
        predictions = predictor.predict(sentences, examples, constraints, keep=keep)
        pairs = zip(sentences, predictions, strict=True)
        return [self._result(each, prediction, keep=keep) for each, prediction in pairs]

    def _result(self, given: Sentence, prediction: Prediction, *, keep: bool) -> ParseResult:
        kept = given if keep else None
        parsed = write_labels(given, prediction.labels, self.model.network.vocabulary, keep=keep)
        if "xpos" not in prediction.labels and _has_own_word_classes(given):
            parsed = parsed.annotated(xpos=given.xpos, keep_graph=True)
        reader, logits = self.featurizer.reader, prediction.logits
        if self.lemmatizer:
            parsed, odds = with_lemmas(parsed, self.lemmatizer, reads_glosses=reader.reads_glosses)
            logits = logits and {**logits, "lemmas": odds}
        probabilities = self.model.calibration.apply(logits)
        confidence = sentence_confidence(probabilities, prediction.labels.get("heads", ()), kept)
        parsed, confidence = with_entries(parsed, confidence, reader, kept, self.lemmatizer)
        if self.decoder:
            parsed, confidence = self.decoder.fit_morphology(parsed, confidence, kept)
        if not keep or str(parsed) != str(given):  # a finished sentence stays as it is
            parsed = with_confidence(parsed, confidence, kept)
        if not probabilities:
            return ParseResult(parsed, prediction.arcs)
        return ParseResult(parsed, prediction.arcs, logits, confidence)

    def identity(self) -> str:
        """Return a hash that changes whenever the model does."""
        network = self.model.network
        hasher = hashlib.sha256(vocabulary_text_to_hash(network.vocabulary).encode())
        hasher.update(repr(network.encoder and network.encoder.identity()).encode())
        if self.lexicon:
            hasher.update(repr(self.lexicon.to_json()).encode())
        if self.decoder:
            hasher.update(self.decoder.rules.model_dump_json().encode())
        for weight in trained_weights(network).values():
            hasher.update(weight.numpy().data)
        return hasher.hexdigest()

    def save(self, model: StrPath, *, force: bool = False) -> None:
        """Write a model folder. An existing model is replaced only with `force`."""
        folder.save_model(self.model, Path(model), force=force)


def load(
    model: StrPath | None = None,
    *,
    encoder: StrPath | None = None,
    device: str | None = None,
    lexicon: Paths = None,
) -> Parser:
    """Open a model folder, a Hugging Face Hub name, or else the starter, on a GPU if there is one.

    `encoder` finds an encoder that has moved, and `device` is a name as for `using_device`.
    `lexicon` names dictionaries to look words up in.
    """
    dictionary = Lexicon.load(lexicon) or None
    with using_device(device):
        opened = folder.load_model(folder.STARTER if model is None else model, encoder)
        opened.network.to(distributed.device())
    return Parser(opened, lexicon=dictionary)


def as_parser(model: StrPath | Parser | None, lexicon: Paths = None) -> Parser:
    """Return a parser for a model or its name, which also reads these dictionaries."""
    if not isinstance(model, Parser):
        return load(model, lexicon=lexicon)
    if not (dictionary := Lexicon.load(lexicon)):
        return model
    return Parser(model.model, model.history, (model.lexicon or Lexicon()) + dictionary)


def _unpickled(
    state: dict[str, Any], history: list[dict[str, Any]], lexicon: Lexicon | None
) -> Parser:
    return Parser(model_from_state(state), history, lexicon)


def _to_sentence(item: object, number: int) -> Sentence:
    if isinstance(item, TokenList | Sentence):
        return corpus.as_sentence(item)
    if isinstance(item, list | tuple) and all(isinstance(word, str) for word in item):
        with suppress(UnicodeEncodeError):  # a lone surrogate
            return corpus.from_words(list(item), str(number))
    raise InputError(
        f"sentence {number} is {item!r:.60}. Give a list of strings or a conllu.TokenList."
    )


def _has_own_word_classes(sentence: Sentence) -> bool:
    """Return whether XPOS came with a text, as from `import`, and is no treebank's answer."""
    if set(sentence.xpos) == {corpus.BLANK}:
        return False
    is_annotated = set(sentence.upos) != {corpus.BLANK} or set(sentence.heads) != {None}
    return not is_annotated or is_draft(sentence)


def _warn_if_too_long(sentence: Sentence, name: str) -> None:
    if len(sentence) > corpus.MAX_WORDS:
        log.warning(
            "warning: %s, line %d: the sentence has over %d words, so it is parsed in parts",
            name,
            sentence.line,
            corpus.MAX_WORDS,
        )
