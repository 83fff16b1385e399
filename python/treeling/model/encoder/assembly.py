"""Putting a source's new rows and modules into its pretrained base."""

from typing import Any

from torch import Tensor

from treeling.errors import ModelError
from treeling.model.encoder.pieces import Piecer
from treeling.model.encoder.source import BASE_SIGNATURE, ROWS, Source
from treeling.model.encoder.vocabulary import ExtendedEmbedding
from treeling.model.weights import is_same_signature
from treeling.recipes.settings import ModuleSettings

MAX_WINDOW = 512
SIGNATURE_ROWS = 1024


def base_signature(transformer: Any) -> Tensor:
    signature: Tensor = transformer.get_input_embeddings().weight[:SIGNATURE_ROWS].mean(0)
    return signature.detach().cpu()


def window_size(transformer: Any) -> int:
    """The most pieces that the encoder reads between its start and end tokens."""
    # RoBERTa's family spends the first positions on padding.
    reserved: int = getattr(getattr(transformer, "embeddings", None), "padding_idx", -1) + 1
    return min(int(transformer.config.max_position_embeddings) - reserved, MAX_WINDOW) - 2


def assemble(transformer: Any, source: Source, piecer: Piecer, settings: ModuleSettings) -> None:
    """Change a frozen base in place. Only modules that are new are left trainable."""
    embeddings = transformer.get_input_embeddings()
    first_new = piecer.size - len(source.pieces)
    if first_new > len(embeddings.weight):
        raise ModelError(
            f"the tokenizer of {source.base} has more pieces than the encoder has embeddings. "
            "Save the two again from the same model."
        )
    expected = source.weights.get(BASE_SIGNATURE)
    if expected is not None and not is_same_signature(base_signature(transformer), expected):
        raise ModelError(
            f"the encoder {source.base} is not the one that was adapted. "
            "Put the original back, or adapt again."
        )
    if source.modules or settings.task:
        from treeling.model.encoder import modules  # slow to import, and `quick` seldom needs it

        modules.attach(transformer, source, settings)
    if ROWS in source.weights:
        extended = ExtendedEmbedding(embeddings, first_new, source.weights[ROWS])
        transformer.set_input_embeddings(extended)
