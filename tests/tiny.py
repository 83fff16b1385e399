"""Tiny encoders with random weights, and settings that train on them in a second."""

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoModel, BertConfig, PreTrainedTokenizerFast

from support import EXAMPLES
from treeling import corpus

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
}


def set_options(**changes):
    """SETTINGS for the command line; `changes` go to the training section."""
    settings = SETTINGS | {f"training.{key}": value for key, value in changes.items()}
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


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


def make_encoder(folder, config_class=BertConfig, seed=0, **changes):
    tokenizer = make_tokenizer()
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
    AutoModel.from_config(config_class(**sizes | changes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
