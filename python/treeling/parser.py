"""The one inference path."""

import hashlib
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack, cast, overload

import numpy as np
import torch
from conllu import SentenceList, TokenList
from numpy.typing import NDArray

from treeling import corpus
from treeling._util import distributed
from treeling._util.batching import chunked, length_batches
from treeling._util.devices import using_device
from treeling._util.files import StrPath, display_name, is_same_file
from treeling._util.progress import log, progress_bar
from treeling.corpus import Sentence
from treeling.corpus.confidence import Confidence, with_confidence
from treeling.corpus.drafts import annotation_hash, with_draft_mark
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.model import folder
from treeling.model.calibration import confidence_logits
from treeling.model.constraints import check_given, confidence_of, given_heads
from treeling.model.examples import Example, Featurizer
from treeling.model.labels import write_labels
from treeling.model.weights import trained_weights
from treeling.view.notebook import ParsedSentence, ParsedText

# Sentences are sorted by length within a chunk, which bounds memory whatever the file's size.
CHUNK_WORDS = 20_000
BATCH_WORDS = 4096
NO_CHANCE = -10.0  # log odds

Labels: TypeAlias = dict[str, list[int | None]]  # label numbers by column, and "heads"
Logits: TypeAlias = dict[str, list[float]]  # by column: what confidence is made from
Arcs: TypeAlias = NDArray[np.float32]


class Prediction(NamedTuple):
    labels: Labels
    logits: Logits
    arcs: list[Arcs]  # one, if asked for


class ParseResult(NamedTuple):
    sentence: Sentence
    arcs: Arcs | None  # [dependent, head], ROOT at 0: each word's probabilities for its head
    logits: Logits = {}  # noqa: RUF012
    confidence: Confidence = {}  # noqa: RUF012


class Options(TypedDict, total=False):
    keep: bool
    confidence: bool


class Parser:
    """A trained model. `treeling.train` and `treeling.load` make one.

    Each way to parse has two options. `keep` leaves the filled cells as they are, and finds the
    best tree around the given arcs. `confidence` writes probabilities into MISC.
    """

    def __init__(self, model: folder.Model, history: Sequence[dict[str, Any]] = ()) -> None:
        self.model = model
        self.featurizer = Featurizer(self.model.network.vocabulary)
        self.history = list(history)
        """The scores taken during training, if this process trained it."""

    @property
    def segmenter(self) -> corpus.Segmenter | None:
        """The segmenter that cuts text as the model's treebank does, if the model has one."""
        return self.model.segmenter

    def __repr__(self) -> str:
        return f"<Parser trained on {self.model.provenance.sentences:,} sentences>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles as the files of its folder: adapters and int8 layers cannot be pickled."""
        with tempfile.TemporaryDirectory() as scratch:
            self.save(saved := Path(scratch, "model"))
            files = {path.name: path.read_bytes() for path in saved.iterdir()}
        base = self.model.network.encoder.spec.base if self.model.network.encoder else None
        local_encoder = base if base and Path(base).is_dir() else None
        return _unpickled, (files, local_encoder), {"history": self.history}

    @overload
    def parse(self, source: TokenList, **options: Unpack[Options]) -> TokenList: ...
    @overload
    def parse(
        self, source: str | Iterable[TokenList | list[str]], **options: Unpack[Options]
    ) -> SentenceList: ...
    @overload
    def parse(self, source: list[str], **options: Unpack[Options]) -> TokenList: ...
    def parse(
        self, source: str | Iterable[object], **options: Unpack[Options]
    ) -> TokenList | SentenceList:
        """Tag and parse. The input is left as it is.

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
        **options: Unpack[Options],
    ) -> None:
        """Stream CoNLL-U or text to CoNLL-U, on standard output unless `output` is given.

        Only `force` replaces a file that may be a person's work.
        Under `torchrun` or `accelerate launch`, the processes share the work and the first writes.
        """
        keeps = source if options.get("keep") else None
        is_in_place = keeps and output and is_same_file(source, output)
        only_adds = is_in_place and corpus.is_conllu_file(cast(StrPath, output), format)
        destination = Destination(output, () if only_adds else source, force=force, keeps=keeps)
        destination.check()
        sentences = corpus.read_input(source, format, lenient=lenient, segmenter=self.segmenter)
        parsed = self._annotate(sentences, display_name(source), distributed.shared_map, options)
        if distributed.rank() == 0:
            destination.write(parsed)
        else:
            deque(parsed, maxlen=0)

    def annotate(
        self, sentences: Iterable[Sentence], name: str = "input", **options: Unpack[Options]
    ) -> Iterator[Sentence]:
        """Parse a stream of any length, in order. Messages call it `name`."""
        return self._annotate(sentences, name, map, options)

    def _annotate(
        self,
        sentences: Iterable[Sentence],
        name: str,
        map_chunks: Callable[..., Iterable[Any]],
        options: Options,
    ) -> Iterator[Sentence]:
        def annotate_chunk(chunk: list[Sentence]) -> list[Sentence]:
            if options.get("keep"):
                check_given(chunk, name)
            for sentence in chunk:
                _warn_if_too_long(sentence, name)
            return self.drafts(chunk, **options)

        with progress_bar("parsing", "words", None) as bar:
            for parsed in map_chunks(annotate_chunk, chunked(sentences, CHUNK_WORDS)):
                yield from parsed
                bar.update(sum(map(len, parsed)))

    def drafts(self, sentences: Sequence[Sentence], **options: Unpack[Options]) -> list[Sentence]:
        """The parses of sentences that fit in memory, marked unless `keep` had nothing to add."""
        drafts = []
        for given, (parsed, *_) in zip(sentences, self.predict(sentences, **options), strict=True):
            if not options.get("keep"):
                drafts.append(with_draft_mark(parsed))
            elif annotation_hash(parsed) == annotation_hash(given):
                drafts.append(parsed)
            else:
                drafts.append(with_draft_mark(parsed, given))
        return drafts

    def examples(self, sentences: Sequence[Sentence]) -> list[Example]:
        return [self.featurizer.unlabelled(sentence) for sentence in sentences]

    def relabel(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Keep each sentence's whole tree, and predict its relations and all else."""
        examples = self.examples(sentences)
        for example, sentence in zip(examples, sentences, strict=True):
            example.targets["heads"] = cast("list[int]", sentence.heads)
        return [result.sentence for result in self.predict(sentences, examples)]

    @torch.inference_mode()
    def predict(
        self,
        sentences: Sequence[Sentence],
        examples: Sequence[Example] | None = None,
        *,
        with_arcs: bool = False,
        keep: bool = False,
        confidence: bool = False,
    ) -> list[ParseResult]:
        """Parse sentences that fit in memory. Their `examples` may hold their vectors already."""
        self.model.network.eval()
        examples = examples or self.examples(sentences)
        for example, sentence in zip(examples, sentences, strict=True):
            if keep:
                example.targets["heads"] = given_heads(sentence)
                example.targets |= self.featurizer.label_numbers(sentence, ["upos"])
        split = [example.parts(corpus.MAX_WORDS) for example in examples]
        predicted = iter(self._predict([*chain(*split)], with_arcs, confidence))
        results = []
        for sentence, parts in zip(sentences, split, strict=True):
            labels, logits, arcs = _joined(islice(predicted, len(parts)))
            parsed = write_labels(sentence, labels, self.model.network.vocabulary, keep=keep)
            written: Confidence = {}
            if not keep or str(parsed) != str(sentence):
                probabilities, heads = self.model.calibration.apply(logits), labels.get("heads", ())
                written = confidence_of(probabilities, heads, sentence, keep=keep)
                parsed = with_confidence(parsed, written, sentence if keep else None)
            own_arcs = arcs[0] if len(arcs) == 1 else None
            results.append(ParseResult(parsed, own_arcs, logits, written if confidence else {}))
        return results

    def _predict(
        self, examples: Sequence[Example], with_arcs: bool, with_logits: bool
    ) -> list[Prediction]:
        predictions = [Prediction({}, {}, []) for _ in examples]
        for indices in length_batches([len(example) for example in examples], BATCH_WORDS):
            batch = self.featurizer.batch([examples[i] for i in indices], self.model.network.device)
            best, scores = self.model.network.predict(batch)
            logits = confidence_logits(best, scores, batch.word_mask) if with_logits else {}
            for part, columns in (("labels", best), ("logits", logits)):
                for column, numbers in columns.items():
                    flat = iter(numbers.tolist())
                    for i in indices:
                        getattr(predictions[i], part)[column] = [*islice(flat, len(examples[i]))]
            if with_arcs and "heads" in scores:
                for i, own in zip(indices, scores["heads"].softmax(-1).cpu().numpy(), strict=True):
                    size = len(examples[i]) + 1
                    predictions[i].arcs.append(own[:size, :size].copy())
        return predictions

    def identity(self) -> str:
        """Changes whenever the model does."""
        network = self.model.network
        hasher = hashlib.sha256(network.vocabulary.model_dump_json().encode())
        hasher.update(repr(network.encoder and network.encoder.identity()).encode())
        for weight in trained_weights(network).values():
            hasher.update(weight.numpy().data)
        return hasher.hexdigest()

    def save(self, model: StrPath, *, force: bool = False) -> None:
        """Write a model folder. An existing model is replaced only with `force`."""
        folder.save_model(self.model, Path(model), force=force)


def load(
    model: StrPath | None = None, *, encoder: StrPath | None = None, device: str | None = None
) -> Parser:
    """Open a model folder, a Hugging Face Hub name, or else the starter, on a GPU if there is one.

    `encoder` finds an encoder that has moved, and `device` is a name as for `using_device`.
    """
    with using_device(device):
        opened = folder.load_model(folder.STARTER if model is None else model, encoder)
        opened.network.to(distributed.device())
    return Parser(opened)


def _unpickled(files: dict[str, bytes], encoder: str | None) -> Parser:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        return load(scratch, encoder=encoder)


def _to_sentence(item: object, number: int) -> Sentence:
    if isinstance(item, TokenList | Sentence):
        return corpus.as_sentence(item)
    if isinstance(item, list | tuple) and all(isinstance(word, str) for word in item):
        with suppress(UnicodeEncodeError):  # a lone surrogate
            return corpus.from_words(list(item), str(number))
    raise InputError(
        f"sentence {number} is {item!r:.60}. Give a list of strings or a conllu.TokenList."
    )


def _joined(parts: Iterator[Prediction]) -> Prediction:
    """One tree from those of a sentence's parts: later roots hang from the first, unlabelled."""
    whole = next(parts)
    for labels, logits, arcs in parts:
        if "heads" in labels:
            if "deprels" in labels:
                labels["deprels"][labels["heads"].index(0)] = None
            if logits:
                logits["heads"][labels["heads"].index(0)] = NO_CHANCE
            offset, root = len(whole.labels["heads"]), whole.labels["heads"].index(0) + 1
            labels["heads"] = [head + offset if head else root for head in labels["heads"]]
        for column, numbers in labels.items():
            whole.labels[column] += numbers
        for column, values in logits.items():
            whole.logits[column] += values
        whole.arcs.extend(arcs)
    return whole


def _warn_if_too_long(sentence: Sentence, name: str) -> None:
    if len(sentence) > corpus.MAX_WORDS:
        log.warning(
            "warning: %s, line %d: the sentence has over %d words, so it is parsed in parts",
            *(name, sentence.line, corpus.MAX_WORDS),
        )
