"""This module draws ScriptMix's pictures: the scripts' gradient conflict, and fusion weights."""

import statistics
from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from treeling import corpus
from treeling._util.files import Paths, StrPath
from treeling.adapt.raw import read_raw
from treeling.adapt.stages import MaskedLMStage, add_vocabulary, plan_stages
from treeling.errors import InputError
from treeling.experiments.pictures import drawable, picture
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.transformer import TransformerEncoder
from treeling.parser import Parser
from treeling.recipes import DEFAULT_RECIPE, load_recipe
from treeling.recipes.settings import SCRIPTS, LanguageModule
from treeling.training.loop import fit
from treeling.translit import normalize

__all__ = [
    "Similarities",
    "fusion_weights",
    "gradient_similarity",
    "plot_fusion_weights",
    "plot_gradient_similarity",
    "relative_similarity",
]

SMOOTHING = 0.6
MODULES: tuple[LanguageModule, ...] = (*SCRIPTS, "dual")


class Similarities(NamedTuple):
    """Similarities are cosines between two batches' gradients, at even points of training."""

    separate: list[float]  # the mean over the two scripts' own modules
    dual: list[float]  # of one module for both, between a batch of each script


def gradient_similarity(
    raw: Paths,
    *,
    points: int = 10,
    recipe: StrPath = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
) -> Similarities:
    """Return the similarities that three new language modules show as they train.

    None of the modules is kept.
    """
    changes = {"adapt.modules": MODULES, "adapt.row_share": 0, "adapt.validations": points}
    chosen, text = load_recipe(recipe, {**(settings or {}), **changes}, encoder), read_raw(raw)
    spec = EncoderSpec.open(chosen.encoder.name)
    if not spec.adaptation:
        spec = add_vocabulary(text, chosen, seed)
    cosines = {}
    for module, budget in plan_stages(chosen).items():
        probe = _GradientProbe(MaskedLMStage(spec, module, text, chosen, seed))
        fit(probe.stage.training_job(budget)._replace(validate=probe.measure), chosen.adapt, seed)
        cosines[module] = probe.cosines
    rows = list(zip(*cosines.values(), strict=False))  # a time budget may skip a point
    return Similarities([statistics.fmean(row[:2]) for row in rows], [row[2] for row in rows])


class _GradientProbe:
    """A probe records the cosine between two batches' gradients whenever it is called."""

    def __init__(self, stage: MaskedLMStage) -> None:
        self.stage = stage
        self.cosines: list[float] = []
        # The first batch is of the first script and the second of the last, be they one or two.
        streams = stage.sampler.streams
        self.step_streams = [
            stage.sampler.with_streams([stream], seed).steps_from(0, stage.device)
            for seed, stream in enumerate((streams[0], streams[-1]), stage.sampler.seed + 1)
        ]

    def measure(self, _: object) -> None:
        weights = [
            weight for weight in self.stage.model.encoder.parameters() if weight.requires_grad
        ]
        gradients = []
        for steps in self.step_streams:
            for batch, share in next(steps):
                (self.stage.model(batch) * share).backward()
            gradients.append(torch.cat([weight.grad.flatten() for weight in weights]))
            self.stage.model.zero_grad()
        self.cosines.append(float(functional.cosine_similarity(gradients[0], gradients[1], dim=0)))


def relative_similarity(similarities: Similarities) -> list[float]:
    """Return the dual module's smoothed similarity, as a share of the separate modules'."""
    pairs = zip(_smoothed(similarities.dual), _smoothed(similarities.separate), strict=True)
    return [dual / separate if separate else float("nan") for dual, separate in pairs]


def plot_gradient_similarity(
    similarities: Similarities, output: StrPath, *, force: bool = False
) -> None:
    """Draw the relative similarity over the course of training."""
    relative = relative_similarity(similarities)
    done = [100 * (point + 1) / len(relative) for point in range(len(relative))]
    with picture(output, (6, 3.5), force=force) as figure:
        axes = figure.subplots()
        axes.plot(done, [1] * len(done), label="a module for each script")
        axes.plot(done, relative, marker="o", label="one module for both")
        axes.set(xlabel="training done (%)", ylabel="relative gradient similarity")
        axes.legend()


def fusion_weights(parser: Parser, text: str) -> tuple[list[str], Tensor]:
    """Return the pieces of the text's first sentence, and weights [layer, piece, script]."""
    encoder = parser.model.network.encoder
    sentences = corpus.from_text(text)
    if not isinstance(encoder, TransformerEncoder) or len(encoder.spec.modules) < 2:
        raise InputError("the model fuses no modules. Train one with --recipe scriptmix.")
    if not sentences:
        raise InputError("the text is empty. Give a sentence.")
    return encoder.fusion_weights(normalize(sentences[0].forms, encoder.settings.reading))


def plot_fusion_weights(
    pieces: list[str], weights: Tensor, output: StrPath, *, force: bool = False
) -> None:
    """Draw a heat map of each script's weights, by layer and piece."""
    with picture(output, (4 + 0.25 * len(pieces), 6), force=force) as figure:
        panels = figure.subplots(len(SCRIPTS), sharex=True)
        for axes, script, shares in zip(panels, SCRIPTS, weights.unbind(-1), strict=True):
            image = axes.imshow(shares.numpy(), vmin=0, vmax=1, aspect="auto")
            axes.set(title=f"weight of the {script} script's module", ylabel="layer")
        panels[-1].set_xticks(range(len(pieces)), drawable(pieces), rotation=90)
        figure.colorbar(image, ax=panels)


def _smoothed(values: list[float]) -> list[float]:
    smooth = values[:1]
    for value in values[1:]:
        smooth.append(SMOOTHING * smooth[-1] + (1 - SMOOTHING) * value)
    return smooth
