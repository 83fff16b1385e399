"""The bigram learner's speed and memory. Prints the tables of docs/bigram.md.

With the argument `scale`, goes from a file to trees for up to a million sentences. That needs
1.5 GB of temporary disk space.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from timing import best_seconds, print_header, print_row, run_command, torch_struct_job
from treeling import bigram, threads

VOCABULARY = 100_000


def zipfian_examples(lengths):
    """Words drawn independently with frequency 1/rank, under random projective trees."""
    rng = np.random.default_rng(0)
    cumulative = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    forms = np.array([f"w{rank}" for rank in range(VOCABULARY)], object)
    words = forms[cumulative.searchsorted(rng.random(sum(lengths)) * cumulative[-1])].tolist()
    trees = {n: [random_tree(rng, 1, n, 0) for _ in range(200)] for n in set(lengths)}
    for index, (length, end) in enumerate(zip(lengths, np.cumsum(lengths), strict=True)):
        yield bigram.Example(words[end - length : end], trees[length][index % 200])


def random_tree(rng, first, last, head):
    if first > last:
        return []
    word = int(rng.integers(first, last + 1))
    return [*random_tree(rng, first, word - 1, word), head, *random_tree(rng, word + 1, last, word)]


def iteration_seconds(examples, clock, **options):
    """Of one more iteration, and of a tenth of a whole fit with its reading and look-ups."""
    none, ten = best_seconds(
        lambda: bigram.fit(examples, iterations=0, **options),
        lambda: bigram.fit(examples, iterations=10, **options),
        rounds=3,
        clock=clock,
    )
    return (ten - none) / 10 / len(examples), ten / 10 / len(examples)


def compare_with_torch_struct():
    print_header(
        "words", "sentences", "an iteration", "a tenth of `fit`", "torch-struct's marginals"
    )
    for words, count, peer_batch in [
        (10, 20_000, 512),
        (15, 20_000, 256),
        (25, 5000, 256),
        (50, 1000, 64),
    ]:
        threads.set_count(1)
        ours = iteration_seconds(list(zipfian_examples([words] * count)), time.process_time)
        scores = np.random.default_rng(0).standard_normal(
            (peer_batch, words + 1, words + 1), np.float32
        )
        peer = best_seconds(torch_struct_job(scores, "marginals"), rounds=5)[0] / peer_batch
        cells = [f"{seconds * 1e6:.1f} µs (**{peer / seconds:.0f}x**)" for seconds in ours]
        print_row(words, f"{count:,}", *cells, f"{peer * 1e6:.0f} µs")


def compare_settings():
    examples = list(zipfian_examples([15] * 20_000))
    print_header("an iteration, 15 words", "one thread", "two threads")
    for name, leave_one_out in [("plain", False), ("leave-one-out", True)]:
        times = []
        for count in (1, 2):
            threads.set_count(count)
            times.append(
                iteration_seconds(examples, time.perf_counter, leave_one_out=leave_one_out)[0] * 1e6
            )
        print_row(name, f"{times[0]:.1f} µs", f"{times[1]:.1f} µs ({times[0] / times[1]:.2f}x)")


def write_treebank(path, sentences):
    lengths = 1 + np.random.default_rng(0).poisson(14, sentences)
    with path.open("w") as file:
        for words, heads, *_ in zipfian_examples(lengths.tolist()):
            arcs = enumerate(zip(words, heads, strict=True), 1)
            file.write(
                "".join(f"{i}\t{w}\t_\t_\t_\t_\t{h}\t_\t_\t_\n" for i, (w, h) in arcs) + "\n"
            )


def measure_scale():
    print_header("sentences", "`fit`", "`parse`", "file to trees", "processor time a sentence")
    for sentences in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            source, table, output = (Path(folder, name) for name in ("in.conllu", "table", "out"))
            # A child starts with its parent's peak memory, so this process must stay small.
            subprocess.run([sys.executable, __file__, "write", source, str(sentences)], check=True)
            fit = run_command("bigram", "fit", source, "-o", table)
            parse = run_command("bigram", "parse", source, "--table", table, "-o", output)
        cells = [f"{seconds:.1f} s, {gigabytes:.2f} GB" for seconds, _, gigabytes in (fit, parse)]
        total = fit[0] + parse[0]
        print_row(
            f"{sentences:,}",
            *cells,
            f"{total:.1f} s",
            f"{(fit[1] + parse[1]) / sentences * 1e6:.0f} µs",
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["scale"]:
            measure_scale()
        case ["write", path, sentences]:
            write_treebank(Path(path), int(sentences))
        case _:
            compare_with_torch_struct()
            print()
            compare_settings()
