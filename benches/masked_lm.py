"""Masked-language-model training, against the stock `adapters` recipe, side by side.

    python benches/masked_lm.py RAW.txt [--seconds 60]

Both train the same language adapter in mBERT, with the same new pieces, blocks, masks and learning
rate, for the same time, in the same loop. The stock model is transformers' masked LM under
`adapters.init`, whose head trains too and whose dropout is on. Ours runs with the frozen encoder's
dropout off, as by default, and on, as in the paper's recipe. Held-out loss is over the whole
vocabulary for all.
"""

import argparse

import adapters
import torch
import transformers
from torch import Tensor, nn

from treeling.adapt.raw import read_raw
from treeling.adapt.stages import Budget, MaskedLMStage, add_vocabulary
from treeling.model.encoder.masked_lm import MaskedBatch
from treeling.model.encoder.names import SHIPPED_COMMITS
from treeling.model.encoder.spec import EncoderSpec
from treeling.recipes import load_recipe
from treeling.training.loop import fit, seeded

MBERT = "google-bert/bert-base-multilingual-cased"


class Stock(nn.Module):
    def __init__(self, source: EncoderSpec, embeddings: Tensor) -> None:
        super().__init__()
        self.model = transformers.AutoModelForMaskedLM.from_pretrained(
            MBERT, revision=SHIPPED_COMMITS[MBERT]
        )
        self.model.resize_token_embeddings(len(embeddings), mean_resizing=False)
        self.model.get_input_embeddings().weight.data.copy_(embeddings)
        adapters.init(self.model)
        self.model.add_adapter("language", adapters.SeqBnInvConfig(reduction_factor=2))
        self.model.train_adapter("language")
        self.model.set_active_adapters("language")
        self.model.get_input_embeddings().weight.requires_grad_(False)

    def forward(self, batch: MaskedBatch) -> Tensor:
        labels = torch.full_like(batch.pieces, -100).masked_scatter(batch.is_masked, batch.labels)
        return self.model(input_ids=batch.pieces, labels=labels).loss


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("raw")
    options.add_argument("--seconds", type=float, default=60)
    options.add_argument("--block-length", type=int, default=128)
    arguments = options.parse_args()
    settings = {"adapt.mask_rate": 0.15, "adapt.block_length": arguments.block_length}
    recipe = load_recipe(settings=settings | {"adapt.held_out_pieces": 2048}, encoder=MBERT)
    text = read_raw(arguments.raw)
    source = add_vocabulary(text, recipe, 0)
    stage = MaskedLMStage(source, "original", text, recipe, 0)
    with seeded(0):
        stock = Stock(source, stage.model.encoder.get_input_embeddings().weight)
    budget = Budget(10**6, arguments.seconds)
    ours = stage.training_job(budget)

    def stock_loss() -> float:
        batches = stage.held_out.fixed_batches(recipe.adapt.held_out_pieces)
        with torch.no_grad():
            total = sum(float(stock.eval()(batch)) * len(batch.labels) for batch in batches)
        return total / sum(len(batch.labels) for batch in batches)

    noisy = MaskedLMStage(
        source, "original", text, load_recipe(recipe, {"adapt.encoder_dropout": True}), 0
    )
    print("| | steps | pieces a second | ratio | held-out loss |\n|---|---|---|---|---|")
    rates = []
    for name, task, loss in [
        ("stock `adapters`", ours._replace(model=stock), stock_loss),
        ("Treeling", ours, stage.held_out_loss),
        ("Treeling, with dropout", noisy.training_job(budget), noisy.held_out_loss),
    ]:
        done = fit(task, recipe.adapt, 0)
        rates.append(done.step * recipe.adapt.batch_blocks * arguments.block_length / done.seconds)
        cells = [
            name,
            done.step,
            f"{rates[-1]:.0f}",
            f"{rates[-1] / rates[0]:.2f}×",
            f"{loss():.2f}",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
