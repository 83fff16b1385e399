"""This module holds the stages of adaptation: new pieces, their rows, and each language module."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from treeling import translit
from treeling._util import distributed
from treeling._util.progress import log
from treeling.adapt.blocks import MaskedBlockSampler, to_stream
from treeling.adapt.raw import RawText
from treeling.adapt.vocabulary import choose_pieces, initial_embeddings
from treeling.errors import InputError
from treeling.model.encoder import loading
from treeling.model.encoder.assembly import base_signatures
from treeling.model.encoder.masked_lm import MaskedLM
from treeling.model.encoder.modules import module_config
from treeling.model.encoder.spec import ROWS, Adaptation, EncoderSpec, Piece
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.model.privacy.network import MIN_RAW_COUNT
from treeling.recipes.settings import SCRIPTS, LanguageModule, Recipe, Script
from treeling.training.checkpoint import Progress
from treeling.training.loop import TrainingJob, seeded

FREQUENCY_SAMPLE = 1024


def scripts_of(module: LanguageModule | None) -> Sequence[Script]:
    """Return the scripts that a module learns from. None stands for the embedding rows."""
    return SCRIPTS if module is None or module == "dual" else [module]


def words_by_script(text: RawText, scheme: translit.Scheme) -> dict[Script, list[str]]:
    """Return the text's distinct words, both as written and romanised."""
    return {"original": text.words, "latin": translit.romanize(text.words, scheme)}


def choose_scheme(text: RawText, name: str) -> translit.Scheme:
    """Return the named scheme if it fits the text, or the one that fits best for "auto"."""
    sample = [text.words[word] for word in text.train[:: 1 + len(text.train) // 20_000]]
    if name == "auto":
        return translit.load_scheme(translit.fitting_scheme(sample))
    translit.check_fit(name, sample)
    return translit.load_scheme(name)


def add_vocabulary(text: RawText, recipe: Recipe, seed: int) -> EncoderSpec:
    """Return the base encoder with new pieces for both scripts, whose rows are untrained."""
    reading = recipe.encoder.reading
    chosen_scheme = choose_scheme(text, recipe.adapt.scheme)
    scheme = translit.Scheme(chosen_scheme.table, chosen_scheme.name, reading)
    spec = EncoderSpec.open(recipe.encoder.name)
    if spec.adaptation:
        raise InputError(f"{recipe.encoder.name}: is adapted already. Start from {spec.base}.")
    config = loading.load_config(spec.base)
    base = loading.load_transformer(spec.base, config, with_head=True)
    tokenizer = SubwordTokenizer.of(spec)
    pieces: dict[str, Piece] = {}
    for script, words in words_by_script(text, scheme).items():
        log.info(
            "Vocabulary, %s",
            "as written" if script == "original" else f"by the scheme {scheme.name}",
        )
        counts: dict[str, int] = {}
        for word, count in zip(words, text.counts().tolist(), strict=True):
            if count:
                counts[word] = counts.get(word, 0) + count
        chosen = choose_pieces(counts, tokenizer, recipe.adapt.new_pieces)
        pieces = pieces | {piece.text: piece for piece in chosen if piece.text not in pieces}
    with seeded(seed):
        rows = initial_embeddings(
            [*pieces.values()], tokenizer, scheme, base.get_input_embeddings().weight
        )
    adaptation = Adaptation(
        scheme=scheme.table, pieces=tuple(pieces.values()), modules={}, reading=reading
    )
    return EncoderSpec(spec.base, adaptation, {ROWS: rows, **base_signatures(base)})


def without_private_pieces(
    spec: EncoderSpec, text: RawText, tokenizer: SubwordTokenizer
) -> EncoderSpec:
    """Return the spec without pieces that spell only addresses, or a word that occurs once."""
    counts = text.counts().tolist()
    public_uses: Counter[int] = Counter()
    revealing: set[int] = set()
    for words in words_by_script(text, spec.scheme()).values():
        uses: Counter[int] = Counter()
        for word, pieces in enumerate(tokenizer.split(words)):
            uses.update(dict.fromkeys(pieces, counts[word] - text.personal[word]))
            if text.personal[word] or len(pieces) == 1:
                revealing.update(pieces)
        public_uses |= uses  # a Latin word is the same in both scripts, and counts once
    numbers = range(tokenizer.size - len(spec.pieces), tokenizer.size)
    return spec.with_pieces(
        [
            at
            for at, number in enumerate(numbers)
            if number not in revealing or public_uses[number] >= MIN_RAW_COUNT
        ]
    )


class Budget(NamedTuple):
    """A budget ends a stage after so many steps or seconds, whichever comes first."""

    steps: int
    seconds: float


def plan_stages(recipe: Recipe) -> dict[LanguageModule | None, Budget]:
    """Return each stage and its budget. None is the stage that trains the new rows."""
    settings = recipe.adapt
    modules = list(dict.fromkeys(settings.modules))
    seconds = 60 * settings.minutes or math.inf
    stages: dict[LanguageModule | None, Budget] = {}
    if share := settings.row_share:
        stages[None] = Budget(
            math.ceil(share * settings.steps), seconds * (share if modules else 1)
        )
    for module in modules:
        stages[module] = Budget(settings.steps, seconds * (1 - share) / len(modules))
    return stages


class MaskedLMStage:
    """A stage is a masked language model and its text, ready to train the rows or one module."""

    def __init__(
        self,
        spec: EncoderSpec,
        module: LanguageModule | None,
        text: RawText,
        recipe: Recipe,
        seed: int,
        tokenizer: SubwordTokenizer | None = None,
    ) -> None:
        """Build the stage. Stages can share a `tokenizer`, which takes seconds to make."""
        self.name, self.spec = module or ROWS, spec.with_only_modules(())
        self.settings = recipe.adapt
        if module is None:
            rate = self.settings.row_learning_rate
            self.settings = self.settings.model_copy(update={"learning_rate": rate})
        else:
            # The module for both scripts gets the parameters of two.
            reduction = self.settings.reduction / (2 if module == "dual" else 1)
            config = module_config(recipe.modules.kind, reduction, invertible=True)
            self.spec = self.spec.with_module(module, config, {})
        tokenizer = tokenizer or SubwordTokenizer.of(spec)
        spelled = words_by_script(text, spec.scheme())
        splits = [tokenizer.split(spelled[script]) for script in scripts_of(module)]
        train = [to_stream(text.train, split) for split in splits]
        held_out = [to_stream(text.held_out, split) for split in splits]
        counts = sum(np.bincount(stream, minlength=tokenizer.size) for stream in train)
        self.device = distributed.device()
        with seeded(seed, self.name):
            self.model = MaskedLM(self.spec, tokenizer, recipe, torch.tensor(counts))
        self.model.to(self.device)
        window = self.model.window
        self.sampler = MaskedBlockSampler(train, tokenizer, self.settings, window, seed)
        self.held_out = MaskedBlockSampler(held_out, tokenizer, self.settings, window, seed)

    def training_job(self, budget: Budget) -> TrainingJob:
        """Return what the training loop runs, after fitting the output bias to the text."""
        sample = self.sampler.fixed_batches(FREQUENCY_SAMPLE)
        self.model.match_frequencies([batch.to(self.device) for batch in sample])
        return TrainingJob(
            self.model, partial(self.sampler.steps_from, device=self.device), *budget
        )

    def held_out_loss(self) -> float:
        """Return the cross-entropy in nats for each masked piece, over the whole vocabulary."""
        losses = []
        for batch in self.held_out.fixed_batches(self.settings.held_out_pieces):
            log_probabilities = self.model.log_probabilities(batch.to(self.device)).cpu()
            losses.append(-log_probabilities.gather(1, batch.labels[:, None]))
        return float(torch.cat(losses).mean())

    def log_loss(self, progress: Progress) -> None:
        """Log the held-out loss part-way through the stage."""
        loss = self.held_out_loss()
        log.info("%s: held-out loss %.2f after %d steps", self.name, loss, progress.step)

    def seconds_per_step(self) -> float:
        """Return the time of a training step, as measured on one batch with no update."""
        batch, share = next(self.sampler.steps_from(0, self.device))[0]
        for _ in range(2):  # the first pass pages the weights in
            started = time.perf_counter()
            with seeded():
                loss = self.model.train()(batch)
            loss.backward()
            loss.item()
            seconds = time.perf_counter() - started
        self.model.zero_grad()
        return seconds / share

    def result(self, so_far: EncoderSpec) -> EncoderSpec:
        """Return `so_far` with what this stage has learned."""
        learned = self.model.learned()
        if self.model.module is None:
            return replace(so_far, weights=so_far.weights | learned)
        return so_far.with_module(self.model.module, self.spec.modules[self.model.module], learned)
