"""This module chooses between the int8 and the floating-point form of an encoder."""

from treeling._util.devices import current_device
from treeling.model.encoder import int8
from treeling.model.encoder.prepared import open_prepared
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.words import WordEncoder, choose_modules
from treeling.recipes.settings import EncoderSettings, ModuleSettings


def open_word_encoder(
    spec: EncoderSpec, settings: EncoderSettings, modules: ModuleSettings
) -> WordEncoder:
    """Return the fastest encoder that the settings and the current device allow."""
    is_plain = not (settings.fine_tune or modules.task or choose_modules(spec, settings, modules))
    if settings.int8 and is_plain and current_device().type == "cpu" and int8.has_kernel():
        return open_prepared(spec.pinned().with_only_modules([]), settings, modules)
    from treeling.model.encoder.transformer import TransformerEncoder  # imports transformers

    return TransformerEncoder(spec, settings, modules)
