"""Words a second, from a CoNLL-U file to a parsed one, with the models loaded.

    python benches/parse_speed.py encoder MODEL [THREADS]   # against a bare pass of its encoder
    python benches/parse_speed.py student MODEL UDPIPE_MODEL  # against UDPipe 1, one thread each

The text is Uyghur's test set in $TREELING_DATA; for the encoder, its first 300 sentences.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import torch

import treeling
from timing import best_seconds, print_header, print_row
from treeling import corpus
from treeling.model.encoder.names import HubName

TEST = Path(os.environ["TREELING_DATA"], "splits", "ug", "0", "test.conllu")
BARE_BATCH = 16  # sentences: about 500 pieces, enough for full speed and with little padding


def treeling_job(model: str, source: Path, output: Path) -> Callable[[], object]:
    loaded = treeling.load(model)
    # A new Parser each time, so that it remembers no word from the round before.
    return lambda: treeling.Parser(loaded.model).parse_file(source, output)


def bare_job(name: str, sentences: list[list[str]]) -> Callable[[], object]:
    import transformers

    name, revision = HubName.parse(name) or (name, None)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
    model = transformers.AutoModel.from_pretrained(name, revision=revision, add_pooling_layer=False)

    @torch.inference_mode()
    def run() -> None:
        rows = sorted(tokenizer(sentences, is_split_into_words=True)["input_ids"], key=len)
        for start in range(0, len(rows), BARE_BATCH):
            model(
                **tokenizer.pad(
                    {"input_ids": rows[start : start + BARE_BATCH]}, return_tensors="pt"
                )
            )

    return run


def udpipe_job(path: str, source: Path, output: Path) -> Callable[[], object]:
    from ufal import udpipe

    model = udpipe.Model.load(path)

    def run() -> None:
        default = udpipe.Pipeline.DEFAULT
        pipeline = udpipe.Pipeline(model, "conllu", default, default, "conllu")
        output.write_text(pipeline.process(source.read_text("utf-8")), "utf-8")

    return run


def main(kind: str, model: str, extra: str = "1") -> None:
    threads = int(extra) if kind == "encoder" else 1
    torch.set_num_threads(threads)
    treeling.threads.set_count(threads)
    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder, f"{name}.conllu") for name in ("in", "ours", "theirs"))
        gold = [*islice(corpus.read(TEST), 300 if kind == "encoder" else None)]
        corpus.write((corpus.from_words(s.forms, s.sent_id) for s in gold), source)
        if kind == "encoder":
            name = treeling.load(model).model.network.recipe.encoder.name
            peer = bare_job(name, [sentence.forms for sentence in gold])
        else:
            peer = udpipe_job(extra, source, theirs)
        clock = time.process_time if threads == 1 else time.perf_counter
        rounds = 2 if kind == "encoder" else 5
        seconds = best_seconds(treeling_job(model, source, ours), peer, rounds=rounds, clock=clock)
        print_header("parser", "words a second", "ratio", "UPOS", "LAS")
        for name, own, output in zip(("Treeling", "peer"), seconds, (ours, theirs), strict=True):
            scores = treeling.evaluate(gold, output) if output.exists() else {}
            shown = (f"{scores[m]:.1f}" if scores else "–" for m in ("UPOS", "LAS"))
            print_row(name, f"{sum(map(len, gold)) / own:,.0f}", f"{seconds[1] / own:.2f}", *shown)


if __name__ == "__main__":
    main(*sys.argv[1:])
