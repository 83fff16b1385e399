"""Accuracy of Stanza's tagger and parser, trained on 32 sentences, as a peer to compare with.

    pip install stanza
    python benches/peer_stanza.py --models DIR --languages ug --draws 0
    python benches/peer_stanza.py --models DIR --languages myv --draws 0 --parser-steps 400

Reads $TREELING_DATA/splits/LANGUAGE/DRAW/ and scores on its test file. Words are given, tags are
predicted, and the draw is the seed. The architectures and optimisers are Stanza's defaults, over a
frozen XLM-R base. Trained models are kept in --models, so a stopped benchmark goes on; delete them
when an option changes.

Stanza may do better than this set-up lets it:

- It has no pretrained word vectors and no character language model, because they could not be
  downloaded where this was measured.
- To fit minutes of one CPU core, it takes a few hundred small batches, where by default it takes
  thousands of steps on all 32 sentences. Its log shows how well it fits the training file, which
  is also its dev file, since a run may see no other labelled sentence.
- The transformer's vectors are memoised, so training goes without the transformer's dropout.
- No lemmatiser is trained, so the parser sees no lemmas and the Lemmas column means nothing.
"""

import argparse
import functools
import os
import tempfile
from pathlib import Path
from types import ModuleType, SimpleNamespace

import torch
from stanza.models import parser, tagger
from stanza.models.common import bert_embedding
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, PreTrainedModel, PreTrainedTokenizerBase

import treeling
from accuracy import LANGUAGES, print_table

TRANSFORMER = "FacebookAI/xlm-roberta-base"
LAYERS_READ = 4
LEMMA, LABELS = range(2, 3), range(2, 9)


@functools.cache
def memoised_transformer() -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Encodes each sentence once, where Stanza would encode it at every step."""
    model = AutoModel.from_pretrained(TRANSFORMER)
    encode = model.forward
    known: dict[tuple[int, ...], torch.Tensor] = {}

    def forward(ids: torch.Tensor, attention_mask: torch.Tensor, **_: object) -> SimpleNamespace:
        lengths = attention_mask.sum(1).tolist()
        keys = [tuple(row[:length]) for row, length in zip(ids.tolist(), lengths, strict=True)]
        # Stanza leaves dropout on while it trains, and one draw of it must not be kept.
        model.eval()
        # Small batches of similar length waste little on padding.
        missing = sorted(set(keys) - known.keys(), key=lambda key: (len(key), key))
        for start in range(0, len(missing), 8):
            batch = missing[start : start + 8]
            pad = model.config.pad_token_id
            padded = pad_sequence([torch.tensor(key) for key in batch], True, pad)
            output = encode(padded, attention_mask=padded != pad, output_hidden_states=True)
            states = torch.stack(output.hidden_states[-LAYERS_READ:], dim=2)
            known.update((key, row[: len(key)]) for key, row in zip(batch, states, strict=True))
        states = pad_sequence([known[key] for key in keys], batch_first=True)
        return SimpleNamespace(hidden_states=states.unbind(2))

    model.forward = forward
    return model, bert_embedding.load_tokenizer(TRANSFORMER)


def adapt_stanza() -> None:
    bert_embedding.load_bert = lambda *_, **__: memoised_transformer()
    # Stanza asks for torch's old file format, which recent versions of torch refuse to load.
    save = torch.save
    torch.save = lambda item, path, **_: save(item, path)


def blanked(source: Path, columns: range, target: Path) -> Path:
    rows = [line.split("\t") for line in source.read_text(encoding="utf-8").split("\n")]
    lines = (
        "\t".join("_" if len(row) == 10 and at in columns else cell for at, cell in enumerate(row))
        for row in rows
    )
    target.write_text("\n".join(lines), encoding="utf-8")
    return target


def run(stage: ModuleType, model: Path, *flags: str, **options: object) -> None:
    """Call the command line of Stanza's tagger or parser."""
    options |= {
        # Stanza treats some language codes specially, but none of the benchmark's.
        "lang": "xx",
        "shorthand": "xx_peer",
        "bert_model": TRANSFORMER,
        "device": "cpu",
        "save_dir": model.parent,
        "save_name": model.name,
    }
    stage.main(["--no_pretrain", *flags, *(f"--{key}={value}" for key, value in options.items())])


def fit(stage: ModuleType, model: Path, train: Path, *flags: str, **options: object) -> None:
    if not model.exists():
        # Stanza saves as it goes, and a stopped run must not pass for a finished one.
        partial = model.with_suffix(".partial")
        run(stage, partial, *flags, train_file=train, eval_file=train, **options)
        partial.replace(model)


def predict(stage: ModuleType, model: Path, source: Path, target: Path) -> Path:
    # The parser counts a batch in words, and pads less in small ones.
    options = {"batch_size": 500} if stage is parser else {}
    options |= {"mode": "predict", "eval_file": source, "output_file": target}
    run(stage, model, "--no_gold_labels", **options)
    return target


def measure(split: Path, arguments: argparse.Namespace, scratch: Path) -> dict[str, float]:
    folder = arguments.models.resolve() / split.parent.name / split.name
    tagger_model, parser_model = folder / "tagger.pt", folder / "parser.pt"
    train = blanked(split / "train32.conllu", LEMMA, scratch / "train.conllu")
    options = schedule(arguments.tagger_steps, arguments.tagger_batch)
    fit(tagger, tagger_model, train, seed=split.name, **options)
    # Stanza's own recipe trains the parser on its tagger's tags.
    retagged = predict(tagger, tagger_model, train, scratch / "retagged.conllu")
    options = schedule(arguments.parser_steps, arguments.parser_batch)
    fit(parser, parser_model, retagged, "--no_checkpoint", seed=split.name, **options)
    words = blanked(split / "test.conllu", LABELS, scratch / "words.conllu")
    tagged = predict(tagger, tagger_model, words, scratch / "tagged.conllu")
    parsed = predict(parser, parser_model, tagged, folder / "test.conllu")
    return treeling.evaluate(split / "test.conllu", parsed)


def schedule(steps: int, batch: int) -> dict[str, int]:
    # Stanza keeps only a model that it has evaluated, so the last step must be one of those.
    interval = steps // 4 if steps % 4 == 0 else steps
    return {"max_steps": steps, "eval_interval": interval, "batch_size": batch}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--languages", nargs="+", default=LANGUAGES)
    options.add_argument("--draws", nargs="+", default=["0", "1", "2"])
    options.add_argument("--models", type=Path, required=True, metavar="DIR")
    options.add_argument("--tagger-steps", type=int, default=240)
    options.add_argument("--tagger-batch", type=int, default=8, metavar="SENTENCES")
    options.add_argument("--parser-steps", type=int, default=800)
    options.add_argument("--parser-batch", type=int, default=100, metavar="WORDS")
    arguments = options.parse_args()
    adapt_stanza()
    runs: dict[str, list[dict[str, float]]] = {}
    for language in arguments.languages:
        for draw in arguments.draws:
            split = Path(os.environ["TREELING_DATA"], "splits", language, draw)
            with tempfile.TemporaryDirectory() as scratch:
                runs.setdefault(language, []).append(measure(split, arguments, Path(scratch)))
    print_table(runs)


if __name__ == "__main__":
    main()
