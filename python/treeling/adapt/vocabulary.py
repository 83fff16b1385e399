"""This module chooses new pieces for a WordPiece or SentencePiece encoder.

The method is the vocabulary augmentation of Chau, Lin and Smith (2020).
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from torch import Tensor

from treeling._util.progress import log
from treeling.model.encoder.spec import Piece
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.model.encoder.vocabulary import piece_marks
from treeling.translit import Scheme, romanize

LEARNED_PIECES = 5000
MIN_FREQUENCY = 5
MAX_ALPHABET = 1000
MAX_UNKNOWN_RATE = 0.01
CONTINUATION_PREFIX, UNKNOWN = "##", "[UNK]"


def choose_pieces(
    words: Mapping[str, int], tokenizer: SubwordTokenizer, sizes: Sequence[int]
) -> list[Piece]:
    """Return the best new pieces for a text's word counts: the least of `sizes` that will do."""
    ranked = rank_pieces(words, tokenizer)
    for size in sorted(sizes):
        rate = unknown_rate(words, tokenizer.extended(ranked[:size]))
        if rate < MAX_UNKNOWN_RATE:
            break
    before = unknown_rate(words, tokenizer)
    log.info(
        "  %d new pieces take unknown pieces from %.1f%% to %.1f%%",
        len(ranked[:size]),
        100 * before,
        100 * rate,
    )
    return ranked[:size]


def unknown_rate(words: Mapping[str, int], tokenizer: SubwordTokenizer) -> float:
    """Return the share of unknown pieces in a text, given its word counts."""
    total, unknown = tokenizer.count(words.items())
    return unknown / total


def rank_pieces(words: Mapping[str, int], tokenizer: SubwordTokenizer) -> list[Piece]:
    """Return the pieces that the encoder lacks, the most useful first.

    They are ranked by their use in words that they leave with fewer unknown pieces, and the rest by
    any use.
    """
    first_mark, inner_mark = piece_marks(tokenizer.pretrained)
    normalizer = tokenizer.pretrained.backend_tokenizer.normalizer
    seen = [normalizer.normalize_str(word) if normalizer else word for word in words]
    learned = _learn_pieces(list(zip(seen, words.values(), strict=True)))
    rescues: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    splits = zip(
        learned.encode_batch(seen), tokenizer.split(list(words)), words.values(), strict=True
    )
    for new, old, count in splits:
        is_rescued = old.count(tokenizer.unknown_id) > new.tokens.count(UNKNOWN)
        for token in new.tokens:
            if token == UNKNOWN:
                continue
            if token.startswith(CONTINUATION_PREFIX):
                text = inner_mark + token.removeprefix(CONTINUATION_PREFIX)
            else:
                text = first_mark + token
            uses[text] += count
            if is_rescued:
                rescues[text] += count
    known, total = tokenizer.pretrained.get_vocab(), uses.total()
    lacking = [text for text in uses if text not in known]
    lacking.sort(key=lambda text: (-rescues[text], 0 if rescues[text] else -uses[text]))
    return [Piece(text, math.log(uses[text] / total)) for text in lacking]


def initial_embeddings(
    pieces: Sequence[Piece], tokenizer: SubwordTokenizer, scheme: Scheme, base: Tensor
) -> Tensor:
    """Return a row for each new piece: the mean of the old pieces that spell it.

    A piece that they cannot spell is romanised first. base: [old pieces, size].
    """
    if not pieces:
        return base[:0].clone()
    model = tokenizer.pretrained.backend_tokenizer.model
    rows = []
    for piece in pieces:
        ids = [tokenizer.unknown_id]
        for text in (piece.text, _romanized(piece.text, scheme)):
            if tokenizer.unknown_id in ids:
                ids = [token.id for token in model.tokenize(text)]
        rows.append(base[ids].mean(0))
    start = torch.stack(rows)
    # Means are shorter than real rows, and noise parts pieces that romanise alike.
    start = start + 0.2 * start.std(1, keepdim=True) * torch.randn_like(start)
    usual_length = float(base[:: 1 + len(base) // 4096].norm(dim=1).mean())
    return torch.nn.functional.normalize(start, dim=1) * usual_length


def _romanized(piece: str, scheme: Scheme) -> str:
    letters = piece.lstrip("#▁")
    return piece.removesuffix(letters) + romanize(letters, scheme)


def _learn_pieces(words: Sequence[tuple[str, int]]) -> Tokenizer:
    letters: Counter[str] = Counter()
    for word, count in words:
        letters.update(dict.fromkeys(word, count))
    alphabet = [letter for letter, _ in letters.most_common(MAX_ALPHABET)]
    tokenizer = Tokenizer(models.WordPiece(unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(
        vocab_size=LEARNED_PIECES,
        min_frequency=MIN_FREQUENCY,
        limit_alphabet=MAX_ALPHABET,
        initial_alphabet=alphabet,
        # The trainer breaks ties by ids that it hands out in hash order, unless they are given.
        special_tokens=[UNKNOWN, *(CONTINUATION_PREFIX + letter for letter in alphabet)],
        show_progress=False,
    )
    tokenizer.train_from_iterator((f"{word} " * count for word, count in words), trainer)
    plain = Tokenizer(tokenizer.model)  # without those special tokens
    plain.pre_tokenizer = tokenizer.pre_tokenizer
    return plain
