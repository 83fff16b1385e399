"""This module stores a tokenizer as tensors, and runs it without `transformers`."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from tokenizers.models import Unigram
from torch import Tensor

from treeling.model.storage.tensorfile import json_tensor, tensor_json

SPECIAL_IDS = ("cls_token_id", "sep_token_id", "pad_token_id", "unk_token_id", "mask_token_id")


def tokenizer_tensors(tokenizer: Any) -> dict[str, Tensor]:
    """Return what `PreparedTokenizer` needs of a fast `transformers` tokenizer."""
    document = json.loads(tokenizer.backend_tokenizer.to_str())
    document |= {"padding": None, "truncation": None}
    model, tensors = document["model"], {}
    only_special = all(token["special"] for token in document["added_tokens"])
    has_stages = document["normalizer"] and document["pre_tokenizer"]
    if model["type"] == "Unigram" and not model["byte_fallback"] and only_special and has_stages:
        tensors = _vocabulary_tensors(model["vocab"], model["unk_id"])
        model |= {"vocab": [model["vocab"][model["unk_id"]]], "unk_id": 0}
        document["added_tokens"] = []
    facts = {name: getattr(tokenizer, name) for name in SPECIAL_IDS} | {"size": len(tokenizer)}
    return tensors | {"facts": json_tensor(facts), "document": json_tensor(document)}


class PreparedTokenizer:
    """This stands in for a `transformers` tokenizer, as far as `SubwordTokenizer.split` needs."""

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        facts = tensor_json(tensors["facts"])
        self._size: int = facts.pop("size")
        vars(self).update(facts)
        self._backend = Tokenizer.from_buffer(tensors["document"].numpy().tobytes())
        self._backend.encode_special_tokens = True  # a word such as "[SEP]" is text
        self._encode: Callable[[Sequence[str]], list[list[int]]] = self._encode_whole
        if "pieces" in tensors:
            self._encode = _MappedUnigram(self._backend, tensors).encode

    def __len__(self) -> int:
        return self._size

    def __call__(self, texts: Sequence[str], **_: object) -> dict[str, list[list[int]]]:
        return {"input_ids": self._encode(texts)}

    def _encode_whole(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self._backend.encode_batch(texts, add_special_tokens=False)]


def _vocabulary_tensors(vocabulary: list[tuple[str, float]], unknown_id: int) -> dict[str, Tensor]:
    pieces = np.array([text.encode() for text, _ in vocabulary])
    scores = np.array([score for _, score in vocabulary])
    ids = pieces.argsort(kind="stable")
    # The score of an unknown letter follows from the lowest of all.
    always = np.flatnonzero((ids == unknown_id) | (ids == scores.argmin()))
    arrays = {
        "pieces": pieces[ids].view(np.uint8).reshape(len(ids), -1),  # [piece, byte], sorted
        "scores": scores[ids],
        "ids": ids,
        "always": always,
        "unknown_id": np.array([unknown_id]),
        "longest": np.array([max(len(text) for text, _ in vocabulary)]),
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


class _MappedUnigram:
    """This is a SentencePiece vocabulary that stays on disk.

    Indexing all of XLM-R's pieces takes a second and 300 MB. So each call makes a model of only
    the pieces that occur in its texts, which cuts them exactly as the whole one would.
    """

    def __init__(self, stages: Tokenizer, tensors: Mapping[str, Tensor]) -> None:
        self._normalize = stages.normalizer.normalize_str
        self._pre_tokenize = stages.pre_tokenizer.pre_tokenize_str
        rows = tensors["pieces"].numpy()
        self._pieces = rows.view(f"S{rows.shape[1]}")[:, 0]
        self._scores, self._ids = tensors["scores"].numpy(), tensors["ids"].numpy()
        self._always = tensors["always"].numpy()
        self._unknown_id, self._longest = int(tensors["unknown_id"]), int(tensors["longest"])

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the piece ids of each text."""
        split = [[word for word, _ in self._pre_tokenize(self._normalize(t))] for t in texts]
        rows = self._rows_within({word for words in split for word in words})
        ids = self._ids[rows].tolist()
        pieces = map(bytes.decode, self._pieces[rows].tolist())
        vocabulary = list(zip(pieces, self._scores[rows].tolist(), strict=True))
        model = Unigram(vocabulary, ids.index(self._unknown_id), byte_fallback=False)
        return [[ids[t.id] for word in words for t in model.tokenize(word)] for words in split]

    def _rows_within(self, words: set[str]) -> Any:
        """Return the rows of the pieces that are substrings of these words."""
        found = [self._always]
        tails = {word[at : at + self._longest] for word in words for at in range(len(word))}
        # A substring grows by a letter for as long as some piece begins with it.
        for length in range(1, self._longest + 1):
            starts = sorted({tail[:length] for tail in tails})
            keys = np.array([*map(str.encode, starts)], self._pieces.dtype)
            rows = self._pieces.searchsorted(keys).clip(max=len(self._pieces) - 1)
            nearest = self._pieces[rows]
            found.append(self._pieces.searchsorted(keys[nearest == keys], "right") - 1)
            growing = set(compress(starts, np.char.startswith(nearest, keys)))
            tails = {tail for tail in tails if len(tail) > length and tail[:length] in growing}
            if not tails:
                break
        return np.unique(np.concatenate(found))
