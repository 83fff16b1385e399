"""Tiny encoders with random weights, and settings that train on them in a second."""

import random
from unittest.mock import patch

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoModelForMaskedLM, BertConfig, PreTrainedTokenizerFast

import treeling.model.folder
from support import EXAMPLES
from treeling import corpus
from treeling.recipes import loading

TRAIN = EXAMPLES / "train.conllu"
TEST = EXAMPLES / "test.conllu"
WINDOW = 32
SETTINGS = {
    "encoder.size": 16,
    "spelling.size": 16,
    "context.layers": 1,
    "context.size": 16,
    "context.tag_size": 16,
    "heads.arc_size": 16,
    "heads.relation_size": 8,
    "training.steps": 12,
    "calibration.folds": 0,
}
UDIFY = {
    "heads.arc_size": 16,
    "heads.relation_size": 8,
    "training.epochs": 3,
    "training.batch_sentences": 8,
}
NO_DROPOUT = {
    f"{section}.dropout": 0 for section in ("encoder", "spelling", "context", "heads")
} | {
    f"encoder.{name}": 0
    for name in ("word_dropout", "inner_dropout", "piece_masking", "layer_dropout")
}
ADAPT = {
    "adapt.steps": 6,
    "adapt.batch_blocks": 4,
    "adapt.reduction": 4,
    "adapt.learning_rate": 0.01,
    "adapt.held_out_pieces": 200,
}


def as_options(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def set_options(**changes):
    """SETTINGS for the command line; `changes` go to the training section."""
    return as_options(SETTINGS | {f"training.{key}": value for key, value in changes.items()})


def stand_in_for_defaults(model, encoder):
    """For good: the starter is `model`, and every recipe is tiny."""
    inherited = loading._inherited_values
    smaller = SETTINGS | {"encoder.name": str(encoder), "training.start": "", "raw.steps": 2}
    loading._inherited_values = lambda name: inherited(name) | smaller
    treeling.model.folder.STARTER = model


def make_raw(path, copies=12):
    """The example sentences with words swapped within their tags, and with a letter, ѫ for а,
    that the tiny tokenizer lacks."""
    generator, sentences = random.Random(0), list(corpus.read(TRAIN))
    words = [pair for s in sentences for pair in zip(s.upos, s.forms, strict=True)]
    lines = [
        " ".join(generator.choice([w for t, w in words if t == tag]) for tag in sentence.upos)
        for sentence in sentences * copies
    ]
    path.write_text("\n".join(lines).replace("ка", "кѫ"), encoding="utf-8")
    return path


def make_tokenizer():
    """WordPiece with every letter of the example data, and a few of its endings."""
    special = {"cls": "[CLS]", "pad": "[PAD]", "sep": "[SEP]", "unk": "[UNK]", "mask": "[MASK]"}
    words = [word for sentence in corpus.read(TRAIN) for word in sentence.forms]
    letters = sorted(set("".join(words)))
    pieces = [*special.values(), *letters, *(f"##{end}" for end in [*letters, "та", "то", "те"])]
    backend = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=False)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokens = {f"{role}_token": token for role, token in special.items()}
    return PreTrainedTokenizerFast(tokenizer_object=backend, **tokens)


def make_sentencepiece():
    special = {"cls": "<s>", "pad": "<pad>", "sep": "</s>", "unk": "<unk>"}
    letters = sorted(set(TRAIN.read_text(encoding="utf-8")) - set(" \t\n"))
    pieces = [(piece, -9.0) for piece in (*special.values(), "▁", *letters)]
    backend = Tokenizer(models.Unigram(pieces, unk_id=3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    tokens = {f"{role}_token": token for role, token in special.items()}
    # The mask is an added token, beyond the model's own vocabulary.
    return PreTrainedTokenizerFast(tokenizer_object=backend, mask_token="<mask>", **tokens)


def make_encoder(folder, config_class=BertConfig, seed=0, tokenizer=None, **changes):
    tokenizer = tokenizer or make_tokenizer()
    sizes = {
        "vocab_size": len(tokenizer),
        "pad_token_id": tokenizer.pad_token_id,
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 4,
        "num_attention_heads": 2,
        "max_position_embeddings": WINDOW,
    }
    torch.manual_seed(seed)
    with patch.object(torch.jit, "script", lambda function: function, create=True):  # for DeBERTa
        AutoModelForMaskedLM.from_config(config_class(**sizes | changes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
