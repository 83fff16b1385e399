"""The one inference path."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast, overload

import numpy as np
import torch
from conllu import SentenceList, TokenList
from numpy.typing import NDArray

from treeling import corpus, processes
from treeling.batching import cut_batches, cut_chunks
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.files import StrPath, display_name
from treeling.model import folder
from treeling.model.examples import Example, Featurizer
from treeling.model.labels import write_labels
from treeling.model.network import Network
from treeling.model.weights import trained_weights
from treeling.progress import log, progress_bar

# Sentences are sorted by length within a chunk, which bounds memory whatever the file's size.
CHUNK_WORDS = 20_000
BATCH_WORDS = 4096

Prediction: TypeAlias = dict[str, list[int | None]]  # label numbers by column, and "heads"
Arcs: TypeAlias = NDArray[np.float32]


class Analysis(NamedTuple):
    sentence: Sentence
    arcs: Arcs | None  # [dependent, head], ROOT at 0: each word's probabilities for its head


class Parser:
    """A trained model. `treeling.train` and `treeling.load` make one."""

    def __init__(self, network: Network, origin: folder.Origin) -> None:
        self.network = network
        self.origin = origin
        self.featurizer = Featurizer(network.vocabulary)
        self.history: list[dict[str, object]] = []
        """The scores taken during training, if this process trained it."""

    @overload
    def parse(self, source: TokenList) -> TokenList: ...
    @overload
    def parse(self, source: str | Iterable[TokenList | list[str]]) -> SentenceList: ...
    @overload
    def parse(self, source: list[str]) -> TokenList: ...
    def parse(self, source: str | Iterable[object]) -> TokenList | SentenceList:
        """Tag and parse. The input is left as it is, and its annotation is ignored.

        One sentence, as a list of words or a `TokenList`, gives a `TokenList`.
        Text, be it prose or CoNLL-U, or several sentences, gives a list of them.
        """
        if isinstance(source, str):
            sentences = corpus.from_text(source, "auto")
        elif not isinstance(source, Iterable):
            raise InputError(f"{source!r:.60} cannot be parsed. Give text, words or a TokenList.")
        else:
            items = source if isinstance(source, TokenList) else list(source)
            if isinstance(items, TokenList) or (items and isinstance(items[0], str)):
                return self.parse([cast("list[str]", items)])[0]
            sentences = [_to_sentence(item, number) for number, item in enumerate(items, 1)]
        return SentenceList([corpus.to_tokenlist(parsed) for parsed in self.annotate(sentences)])

    def parse_file(
        self,
        source: StrPath,
        output: StrPath | None = None,
        *,
        format: corpus.Format = "auto",
        lenient: bool = False,
    ) -> None:
        """Stream CoNLL-U or text to CoNLL-U, on standard output unless `output` is given.

        Under `torchrun` or `accelerate launch`, the processes share the work and the first writes.
        """
        sentences = corpus.read_input(source, format=format, lenient=lenient)
        parsed = self._annotate(sentences, display_name(source), processes.shared_map)
        if processes.rank() == 0:
            corpus.write(parsed, output)
        else:
            deque(parsed, maxlen=0)

    def annotate(self, sentences: Iterable[Sentence], name: str = "input") -> Iterator[Sentence]:
        """Parse a stream of any length, in order. Messages call it `name`."""
        return self._annotate(sentences, name, map)

    def _annotate(
        self, sentences: Iterable[Sentence], name: str, map_chunks: Callable[..., Iterable[Any]]
    ) -> Iterator[Sentence]:
        def annotate_chunk(chunk: list[Sentence]) -> list[Sentence]:
            for sentence in chunk:
                _warn_if_too_long(sentence, name)
            return [analysis.sentence for analysis in self.analyse(chunk)]

        with progress_bar("parsing", "words", None) as bar:
            for parsed in map_chunks(annotate_chunk, cut_chunks(sentences, CHUNK_WORDS)):
                yield from parsed
                bar.update(sum(map(len, parsed)))

    def examples(self, sentences: Sequence[Sentence]) -> list[Example]:
        return [self.featurizer.unlabelled(sentence) for sentence in sentences]

    def relabel(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Keep each sentence's whole tree, and predict its relations and all else."""
        examples = self.examples(sentences)
        for example, sentence in zip(examples, sentences, strict=True):
            example.targets["heads"] = cast("list[int]", sentence.heads)
        return [analysis.sentence for analysis in self.analyse(sentences, examples)]

    @torch.inference_mode()
    def analyse(
        self,
        sentences: Sequence[Sentence],
        examples: Sequence[Example] | None = None,
        *,
        with_arcs: bool = False,
    ) -> list[Analysis]:
        """Parse sentences that fit in memory. Their `examples` may hold their vectors already."""
        self.network.eval()
        examples = examples or self.examples(sentences)
        split = [example.parts(corpus.MAX_WORDS) for example in examples]
        predicted = iter(self._predict([part for parts in split for part in parts], with_arcs))
        analyses = []
        for sentence, parts in zip(sentences, split, strict=True):
            labels, arcs = zip(*islice(predicted, len(parts)), strict=True)
            parsed = write_labels(sentence, _joined(iter(labels)), self.network.vocabulary)
            analyses.append(Analysis(parsed, arcs[0] if len(parts) == 1 else None))
        return analyses

    def _predict(
        self, examples: Sequence[Example], with_arcs: bool
    ) -> Iterable[tuple[Prediction, Arcs | None]]:
        predictions: list[Prediction] = [{} for _ in examples]
        arcs: list[Arcs | None] = [None] * len(examples)
        for indices in cut_batches([len(example) for example in examples], BATCH_WORDS):
            batch = self.featurizer.batch([examples[i] for i in indices], self.network.device)
            best, scores = self.network.predict(batch)
            for column, numbers in best.items():
                flat = iter(numbers.tolist())
                for i in indices:
                    predictions[i][column] = list(islice(flat, len(examples[i])))
            if with_arcs and scores is not None:
                for i, own in zip(indices, scores.softmax(-1).cpu().numpy(), strict=True):
                    arcs[i] = own[: len(examples[i]) + 1, : len(examples[i]) + 1].copy()
        return zip(predictions, arcs, strict=True)

    def identity(self) -> str:
        """Changes whenever the model does."""
        network = self.network
        hasher = hashlib.sha256(network.vocabulary.model_dump_json().encode())
        hasher.update(repr(network.encoder and network.encoder.identity()).encode())
        for weight in trained_weights(network).values():
            hasher.update(weight.numpy().data)
        return hasher.hexdigest()

    def save(self, model: StrPath, *, force: bool = False) -> None:
        """Write a model folder. An existing model is replaced only with `force`."""
        folder.save_model(self.network, self.origin, Path(model), force=force)


def load(model: StrPath | None = None, *, encoder: StrPath | None = None) -> Parser:
    """Open a model folder, or else the starter model, on a GPU if there is one.

    `encoder` finds an encoder that has moved.
    """
    network, origin = folder.load_model(folder.STARTER if model is None else Path(model), encoder)
    return Parser(network.to(processes.device()), origin)


def _to_sentence(item: object, number: int) -> Sentence:
    if isinstance(item, TokenList | Sentence):
        return corpus.as_sentence(item)
    if isinstance(item, list | tuple) and all(isinstance(word, str) for word in item):
        return corpus.from_words(list(item), str(number))
    raise InputError(
        f"sentence {number} is {item!r:.60}. Give a list of strings or a conllu.TokenList."
    )


def _joined(parts: Iterator[Prediction]) -> Prediction:
    """One tree from those of a sentence's parts: later roots hang from the first, unlabelled."""
    whole = next(parts)
    for part in parts:
        if "heads" in part:
            if "deprels" in part:
                part["deprels"][part["heads"].index(0)] = None
            offset, root = len(whole["heads"]), whole["heads"].index(0) + 1
            part["heads"] = [head + offset if head else root for head in part["heads"]]
        for column, numbers in part.items():
            whole[column] += numbers
    return whole


def _warn_if_too_long(sentence: Sentence, name: str) -> None:
    if len(sentence) > corpus.MAX_WORDS:
        log.warning(
            "warning: %s, line %d: the sentence has over %d words, so it is parsed in parts",
            *(name, sentence.line, corpus.MAX_WORDS),
        )
