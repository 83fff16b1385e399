"""What a recipe can say. docs/recipes.md explains each setting."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

Probability = Annotated[float, Field(ge=0, lt=1)]
Width = Annotated[int, Field(ge=1, le=8192)]


class Strict(BaseModel):
    """Immutable, and refuses keys that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class EncoderSettings(Strict):
    name: Annotated[str, Field(min_length=1)]
    # Shares of the encoder's depth, so that one recipe fits encoders of any size.
    depths: Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], Field(min_length=1)]
    size: Width
    dropout: Probability
    word_dropout: Probability


class SpellingSettings(Strict):
    size: Width
    max_features: PositiveInt
    dropout: Probability


class ContextSettings(Strict):
    layers: Annotated[int, Field(ge=0, le=16)]
    size: Width
    tag_size: Width
    dropout: Probability


class HeadSettings(Strict):
    arc_size: Width
    relation_size: Width
    dropout: Probability
    label_smoothing: Probability


class TrainingSettings(Strict):
    steps: PositiveInt | None = None
    steps_per_root_word: PositiveFloat
    batch_words: PositiveInt
    learning_rate: PositiveFloat
    warmup: Probability
    weight_decay: NonNegativeFloat
    max_gradient_norm: PositiveFloat
    validations: PositiveInt
    checkpoint_seconds: NonNegativeFloat


class Recipe(Strict):
    """The settings of the one network and the one training loop."""

    encoder: EncoderSettings
    spelling: SpellingSettings
    context: ContextSettings
    heads: HeadSettings
    training: TrainingSettings

    def with_encoder(self, name: str) -> Self:
        return self.model_copy(update={"encoder": self.encoder.model_copy(update={"name": name})})
