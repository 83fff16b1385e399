"""This module puts a spec's new embedding rows and modules into its pretrained base."""

from typing import Any

from torch import Tensor

from treeling.errors import ModelError
from treeling.model.encoder.spec import ROWS, EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.model.encoder.vocabulary import ExtendedEmbedding
from treeling.model.weights import is_same_signature
from treeling.recipes.settings import ModuleSettings

BASE_SIGNATURE, LAYER_SIGNATURE = "base_signature", "layer_signature"
MAX_WINDOW = 512
SIGNATURE_ROWS = 1024


def base_signatures(transformer: Any) -> dict[str, Tensor]:
    """Return the mean row of the embeddings, and of the first layer's first matrix.

    They identify a base encoder by the only parts that every recipe loads.
    """
    named = transformer.named_parameters()
    layer = next(weight for name, weight in named if weight.dim() == 2 and "layer" in name)
    parts = {BASE_SIGNATURE: transformer.get_input_embeddings().weight, LAYER_SIGNATURE: layer}
    return {key: weight[:SIGNATURE_ROWS].mean(0).detach().cpu() for key, weight in parts.items()}


def window_size(transformer: Any) -> int:
    """Return the most pieces that the encoder reads between its start and end tokens."""
    # RoBERTa's family spends the first positions on padding.
    reserved: int = getattr(getattr(transformer, "embeddings", None), "padding_idx", -1) + 1
    return min(int(transformer.config.max_position_embeddings) - reserved, MAX_WINDOW) - 2


def assemble(
    transformer: Any, spec: EncoderSpec, tokenizer: SubwordTokenizer, settings: ModuleSettings
) -> None:
    """Add the spec's modules and embedding rows to a frozen base, in place.

    Only modules that are new are left trainable.
    """
    embeddings = transformer.get_input_embeddings()
    first_new = tokenizer.size - len(spec.pieces)
    if first_new > len(embeddings.weight):
        raise ModelError(
            f"the tokenizer of {spec.base} has more pieces than the encoder has embeddings. "
            "Save the two again from the same model."
        )
    found = base_signatures(transformer) if BASE_SIGNATURE in spec.weights else {}
    if not all(is_same_signature(own, spec.weights.get(key, own)) for key, own in found.items()):
        raise ModelError(
            f"the encoder {spec.base} is not the one that was adapted. "
            "Put the original back, or adapt again."
        )
    if spec.modules or settings.task:
        from treeling.model.encoder import modules  # slow to import, and `quick` seldom needs it

        modules.attach(transformer, spec, settings)
    if ROWS in spec.weights:
        extended = ExtendedEmbedding(embeddings, first_new, spec.weights[ROWS])
        transformer.set_input_embeddings(extended)
