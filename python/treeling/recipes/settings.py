"""These are the settings that a recipe can have. docs/recipes.md explains each setting.

quick.toml has the defaults. A value given here is what a saved model means by leaving it out.
"""

from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PlainSerializer,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from treeling.corpus import Labels
from treeling.translit import LATEST_READING

__all__ = [
    "HEAD_STYLES",
    "SCRIPTS",
    "AdaptSettings",
    "CalibrationSettings",
    "Column",
    "ContextSettings",
    "DecodingSettings",
    "EncoderSettings",
    "GlossSettings",
    "HeadSettings",
    "LabelSettings",
    "LanguageModule",
    "LoopSettings",
    "ModuleKind",
    "ModuleSettings",
    "Part",
    "RawSettings",
    "Recipe",
    "Script",
    "SpellingSettings",
    "Strict",
    "TrainingSettings",
]

Probability = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(gt=0, le=1)]
Width = Annotated[int, Field(ge=1, le=8192)]
OptionalWidth = Annotated[int, Field(ge=0, le=8192)]  # 0 leaves the part out
NOT_EMPTY = Field(min_length=1)
# An encoder that is adapted on the way lies beside the output, whose name may not be UTF-8.
ESCAPED_IN_JSON = PlainSerializer(
    lambda path: path.encode(errors="backslashreplace").decode(), when_used="json"
)

Column = Literal["upos", "xpos", "feats", "lemmas", "heads", "deprels"]
Script = Literal["original", "latin"]
LanguageModule = Literal["original", "latin", "dual"]
ModuleKind = Literal["bottleneck", "unipelt"]
Part = Literal["vectors", "spelling", "context", "taggers", "trees"]
SCRIPTS: tuple[Script, ...] = ("original", "latin")


class Strict(BaseModel):
    """A strict record is immutable, and refuses keys that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class EncoderSettings(Strict):
    """These settings choose the pretrained encoder, and how words get vectors from it."""

    name: Annotated[str, NOT_EMPTY, ESCAPED_IN_JSON]
    script: Script | Literal["best"]
    # Shares of the encoder's depth, so that one recipe fits encoders of any size.
    depths: tuple[Share, ...]  # none, for no encoder
    pooling: Literal["mean", "first"]
    size: OptionalWidth
    dropout: Probability
    word_dropout: Probability
    int8: bool = False
    fine_tune: bool = False
    inner_dropout: Probability = 0.1
    piece_masking: Probability = 0
    mix: bool = False
    layer_dropout: Probability = 0
    reading: Annotated[int, Field(ge=1, le=LATEST_READING)] = 1  # for spelling features too


class ModuleSettings(Strict):
    """These settings choose the language and task modules inside the encoder."""

    language: LanguageModule | Literal["fused", "auto", "none"]
    kind: ModuleKind
    task: bool
    task_reduction: Annotated[float, Field(ge=1)]
    fusion: Literal["attention", "plus"]
    fusion_penalty: NonNegativeFloat

    @property
    def required(self) -> tuple[LanguageModule, ...]:
        """The language modules that the encoder must have."""
        if self.language == "auto" or self.language == "none":
            return ()
        return SCRIPTS if self.language == "fused" else (self.language,)


class SpellingSettings(Strict):
    """These settings shape the embedding of spelling features."""

    size: OptionalWidth
    max_features: PositiveInt
    dropout: Probability


class GlossSettings(Strict):
    """These settings say how the model reads glosses."""

    read: bool = False  # those in MISC; a dictionary's are read in any case
    weight: Annotated[float, Field(ge=0, le=1)] = 0.7
    dropout: Probability = 0.4


class ContextSettings(Strict):
    """These settings shape the BiLSTM, and the tag embeddings that it reads."""

    layers: Annotated[int, Field(ge=0, le=16)]
    size: Width
    tag_size: OptionalWidth
    dropout: Probability


class HeadSettings(Strict):
    """These settings shape the taggers, the scorers of arcs and relations, and their loss."""

    columns: Annotated[tuple[Column, ...], NOT_EMPTY]
    arc_size: OptionalWidth
    relation_size: OptionalWidth
    root: Literal["learned", "start"]
    distances: bool
    dropout: Probability
    label_smoothing: Probability
    subtypes: bool = True
    activation: Literal["leaky_relu", "elu"] = "leaky_relu"
    shared_init: bool = False  # the projections of heads and dependents start as copies
    adaptive_softmax: bool = False  # for FEATS and lemmas
    variational_dropout: bool = False  # one mask for a sentence, and none before the taggers
    smoothed_columns: tuple[Column, ...] = ("upos", "xpos", "feats", "deprels")
    tagger_average: Literal["word", "sentence"] = "word"  # what counts equally in a tagger's loss
    morphology_size: OptionalWidth = 0  # 0 chooses FEATS whole, and regardless of UPOS
    lemmatizer: Literal["rules", "analogy"] = "rules"


# `heads.style` is shorthand for these settings. Stored formats rely on the values, so they stay.
HEAD_STYLES: dict[str, dict[str, object]] = {
    "plain": {
        "activation": "leaky_relu",
        "shared_init": False,
        "adaptive_softmax": False,
        "variational_dropout": False,
        "smoothed_columns": ["upos", "xpos", "feats", "deprels"],
        "tagger_average": "word",
    },
    "udify": {
        "activation": "elu",
        "shared_init": True,
        "adaptive_softmax": True,
        "variational_dropout": True,
        "smoothed_columns": ["upos", "xpos", "feats", "lemmas"],
        "tagger_average": "sentence",
    },
}


class LoopSettings(Strict):
    """These settings of the optimiser and the loop are common to training and adapting."""

    learning_rate: PositiveFloat
    adam_betas: tuple[Probability, Probability]
    warmup: Probability
    weight_decay: NonNegativeFloat
    max_gradient_norm: PositiveFloat
    validations: Annotated[int, Field(ge=1, le=10_000)]
    checkpoint_seconds: NonNegativeFloat
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "fp32"


class TrainingSettings(LoopSettings):
    """These settings govern training on annotated sentences."""

    steps: NonNegativeInt
    epochs: Annotated[int, Field(ge=0, le=10_000)]
    batch_sentences: NonNegativeInt
    batch_words: PositiveInt
    by_length: bool = False
    temperature: Annotated[float, Field(ge=1)] = 1
    schedule: Literal["linear", "udify"] = "linear"
    encoder_rate: PositiveFloat = 1
    frozen_epochs: NonNegativeInt = 0
    start: str = ""
    start_rates: dict[Part, NonNegativeFloat] = {}


class AdaptSettings(LoopSettings):
    """These settings govern adapting an encoder to raw text."""

    modules: tuple[LanguageModule, ...]
    scheme: str
    new_pieces: Annotated[tuple[NonNegativeInt, ...], NOT_EMPTY]
    reduction: Annotated[float, Field(ge=1)]
    steps: PositiveInt
    minutes: NonNegativeFloat
    row_share: Probability
    row_learning_rate: PositiveFloat
    block_length: Annotated[int, Field(ge=8)]
    batch_blocks: Annotated[int, Field(ge=2, multiple_of=2)]  # half for each script, if dual
    batch_pieces: PositiveInt
    mask_rate: Share
    encoder_dropout: bool
    identity_start: bool
    held_out_pieces: PositiveInt


class RawSettings(Strict):
    """These settings say what training does with raw text."""

    adapt: bool = True
    words: PositiveInt = 1
    vector_size: OptionalWidth = 0
    labelled_words: NonNegativeInt = 0
    steps: PositiveInt = 1
    minutes: NonNegativeFloat = 0


class LabelSettings(Strict):
    """These settings say whose tags, features and relations the treebank uses."""

    scheme: Labels = "ud"


class DecodingSettings(Strict):
    """These settings say how an analysis is chosen from the network's scores."""

    rules: bool = True  # if not, each column is chosen alone, as in the papers
    inventory: bool = True  # if not, the rules are UD's own, whatever the training data is like


class CalibrationSettings(Strict):
    """These settings govern the cross-validation that calibrates a model without a dev set."""

    folds: NonNegativeInt = 0
    words: NonNegativeInt = 0


class Recipe(Strict):
    """A recipe holds all the settings of the one network and the one training loop."""

    encoder: EncoderSettings
    modules: ModuleSettings
    spelling: SpellingSettings
    context: ContextSettings
    heads: HeadSettings
    labels: LabelSettings = LabelSettings()
    training: TrainingSettings
    adapt: AdaptSettings
    decoding: DecodingSettings = DecodingSettings()
    raw: RawSettings = RawSettings()
    calibration: CalibrationSettings = CalibrationSettings()
    glosses: GlossSettings = GlossSettings()

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        if "deprels" in self.heads.columns and "heads" not in self.heads.columns:
            raise ValueError("heads.columns has deprels, so it needs heads too")
        added = self.encoder.size, self.spelling.size, self.context.layers, self.context.tag_size
        if self.heads.root == "start" and any(added):
            raise ValueError(
                "heads.root = start needs the encoder's own vectors, so encoder.size, "
                "spelling.size, context.layers and context.tag_size must be 0"
            )
        if not self.encoder.depths and not self.spelling.size:
            raise ValueError("with no encoder.depths, spelling.size must be above 0")
        if self.labels.scheme == "own" and not self.heads.subtypes:
            raise ValueError("labels of your own have no subtypes to drop: set heads.subtypes=true")
        return self

    def with_encoder(self, **changes: str | int) -> Self:
        """Return a copy with these settings of the encoder changed."""
        return self.model_copy(update={"encoder": self.encoder.model_copy(update=changes)})
