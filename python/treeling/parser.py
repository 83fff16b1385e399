"""The one inference path."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeAlias, cast, overload

import torch
from accelerate import PartialState
from conllu import SentenceList, TokenList

from treeling import corpus
from treeling.batching import cut_batches, cut_chunks
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.files import StrPath, display_name
from treeling.model import folder
from treeling.model.examples import Example, Featurizer
from treeling.model.labels import write_labels
from treeling.model.network import Network
from treeling.progress import log, progress_bar

# Sentences are sorted by length within a chunk, which bounds memory whatever the file's size.
CHUNK_WORDS = 20_000
BATCH_WORDS = 4096

Prediction: TypeAlias = dict[str, list[int | None]]  # label numbers by column, and "heads"


class Parser:
    """A trained model. `treeling.train` and `treeling.load` make one."""

    def __init__(self, network: Network, origin: folder.Origin) -> None:
        self.network = network
        self.origin = origin
        self.featurizer = Featurizer(network.vocabulary)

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
        """Stream CoNLL-U or text to CoNLL-U, on standard output unless `output` is given."""
        sentences = corpus.read_input(source, format=format, lenient=lenient)
        corpus.write(self.annotate(sentences, display_name(source)), output)

    def annotate(self, sentences: Iterable[Sentence], name: str = "input") -> Iterator[Sentence]:
        """Parse a stream of any length, in order. Messages call it `name`."""
        with progress_bar("parsing", "words", None) as bar:
            for chunk in cut_chunks(sentences, CHUNK_WORDS):
                for sentence in chunk:
                    _warn_if_too_long(sentence, name)
                examples = [self.featurizer.unlabelled(sentence) for sentence in chunk]
                yield from self.annotate_examples(chunk, examples)
                bar.update(sum(map(len, chunk)))

    @torch.inference_mode()
    def annotate_examples(
        self, sentences: Sequence[Sentence], examples: Sequence[Example]
    ) -> list[Sentence]:
        """Parse sentences whose examples are at hand, perhaps with their vectors."""
        self.network.eval()
        split = [example.parts(corpus.MAX_WORDS) for example in examples]
        predictions = iter(self._predict([part for parts in split for part in parts]))
        return [
            write_labels(
                sentence, _joined(islice(predictions, len(parts))), self.network.vocabulary
            )
            for sentence, parts in zip(sentences, split, strict=True)
        ]

    def _predict(self, examples: Sequence[Example]) -> list[Prediction]:
        predictions: list[Prediction] = [{} for _ in examples]
        for indices in cut_batches([len(example) for example in examples], BATCH_WORDS):
            batch = self.featurizer.batch([examples[i] for i in indices], self.network.device)
            for column, numbers in self.network.predict(batch).items():
                flat = iter(numbers.tolist())
                for i in indices:
                    predictions[i][column] = list(islice(flat, len(examples[i])))
        return predictions

    def save(self, model: StrPath, *, force: bool = False) -> None:
        """Write a model folder. An existing model is replaced only with `force`."""
        folder.save_model(self.network, self.origin, Path(model), force=force)


def load(model: StrPath, *, encoder: StrPath | None = None) -> Parser:
    """Open a model folder, on a GPU if there is one. `encoder` finds an encoder that has moved."""
    network, origin = folder.load_model(Path(model), encoder)
    return Parser(network.to(PartialState().device), origin)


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
