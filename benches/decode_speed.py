"""The decoders against their peers. Prints the tables of docs/decoders.md."""

import functools
import subprocess
import sys
import time

import numpy as np
from ufal.chu_liu_edmonds import chu_liu_edmonds

from timing import best_seconds, print_header, print_row, torch_struct_job
from treeling import decode, threads

LENGTHS = (10, 25, 50, 100)
BATCH = 256


def noise(words, sentences=BATCH, dtype=np.float64):
    shape = (sentences, words + 1, words + 1)
    return np.random.default_rng(words).normal(size=shape).astype(dtype)


def planted(words):
    """Noise, plus 5 on the arcs of a random tree with one root."""
    rng, scores = np.random.default_rng(0), noise(words)
    for sentence in scores:
        order = rng.permutation(words) + 1
        sentence[order, [0, *order[rng.integers(np.arange(1, words))]]] += 5
    return scores


def against_ufal(make_scores, one_by_one, words):
    scores = make_scores(words)
    matrices = list(scores)

    def loop(decoder):
        for matrix in matrices:
            decoder(matrix)

    ours = (lambda: loop(decode.mst)) if one_by_one else (lambda: decode.mst(scores))
    times = best_seconds(ours, lambda: loop(chu_liu_edmonds), rounds=1000 // words)
    return [seconds / BATCH for seconds in times]


def batch_size(words):
    """torch-struct is at its fastest with batches of about this size."""
    return min(512, 160_000 // words**2)


def against_torch_struct(function, result, dtype, words):
    scores = noise(words, batch_size(words), dtype)
    times = best_seconds(lambda: function(scores), torch_struct_job(scores, result), rounds=3)
    return [seconds / len(scores) for seconds in times]


def compare_with_peers():
    rows = {}
    for calls, one_by_one in [("batch", False), ("one call a sentence", True)]:
        for name, make_scores in [("noise", noise), ("noise and a tree", planted)]:
            rows[f"`mst`, {calls}, {name}"] = functools.partial(
                against_ufal, make_scores, one_by_one
            )
    for function, result in [(decode.eisner, "argmax"), (decode.marginals, "marginals")]:
        for dtype in ("float32", "float64"):
            measure = functools.partial(against_torch_struct, function, result, dtype)
            rows[f"`{function.__name__}`, batch, {dtype}"] = measure
    print_header("µs a sentence: ours / peer", *(f"n = {words}" for words in LENGTHS))
    for name, measure in rows.items():
        times = map(measure, LENGTHS)
        print_row(name, *(f"{a * 1e6:.3g} / {b * 1e6:.4g} (**{b / a:.1f}x**)" for a, b in times))


def compare_at_every_length():
    ratios = {}
    for words in range(10, 101):
        scores = noise(words, batch_size(words), np.float32)
        ours = functools.partial(decode.marginals, scores)
        *ours, peer = best_seconds(ours, ours, torch_struct_job(scores, "marginals"), rounds=2)
        ratios[words] = peer / min(ours)
    print_header("`marginals` against torch-struct, 10 to 100 words", "ratio", "words")
    for name, choose in [("least", min), ("most", max)]:
        words = choose(ratios, key=ratios.get)
        print_row(name, f"{ratios[words]:.0f}x", words)


def time_long_sentences():
    scores = noise(2000, 1, np.float32)
    rows = {
        "`eisner`": lambda: decode.eisner(scores),
        "`marginals`": lambda: decode.marginals(scores),
        "non-projective `marginals`": lambda: decode.marginals(scores, projective=False),
    }
    print_header("2,000 words, float32", "seconds")
    for name, seconds in zip(rows, best_seconds(*rows.values(), rounds=1), strict=True):
        print_row(name, f"{seconds:.2f}")


def time_the_rest():
    rows = {
        "`eisner`, one call a sentence": lambda scores: [decode.eisner(s) for s in scores],
        "`marginals`, one call a sentence": lambda scores: [decode.marginals(s) for s in scores],
        "`marginals`, batch, scores times 5": lambda scores: decode.marginals(5 * scores),
        "`marginals`, batch, scores times 1000": lambda scores: decode.marginals(1000 * scores),
        "non-projective `marginals`, batch, scores times 1000": lambda scores: decode.marginals(
            1000 * scores, projective=False
        ),
    }
    print_header("µs a sentence, float32", *(f"n = {words}" for words in LENGTHS))
    for name, function in rows.items():
        jobs = [functools.partial(function, noise(words, 32, np.float32)) for words in LENGTHS]
        print_row(name, *(f"{seconds / 32 * 1e6:.4g}" for seconds in best_seconds(*jobs, rounds=5)))


def compare_threads():
    batches = {decode.mst: 2048, decode.eisner: 2048, decode.marginals: 512}
    jobs = [functools.partial(f, noise(25, size, np.float32)) for f, size in batches.items()]

    def seconds_on(count):
        threads.set_count(count)
        return best_seconds(*jobs, rounds=5, clock=time.perf_counter)

    one, two = np.min([[seconds_on(1), seconds_on(2)] for _ in range(120)], axis=0)
    print_header("25 words, float32", "batch", "two threads against one")
    for (function, size), gain in zip(batches.items(), one / two, strict=True):
        print_row(f"`{function.__name__}`", f"{size:,}", f"{gain:.2f}x")


def compare_imports():
    def seconds_to_import(module):
        script = (
            f"from time import thread_time as now; t = now(); import {module}; print(now() - t)"
        )
        return float(subprocess.check_output([sys.executable, "-c", script]))

    modules = ("numpy", "treeling.decode")
    times = np.min([[seconds_to_import(module) for module in modules] for _ in range(7)], axis=0)
    print_header("import", "processor ms")
    for module, seconds in zip(modules, times, strict=True):
        print_row(f"`{module}`", f"{seconds * 1e3:.0f}")


if __name__ == "__main__":
    threads.set_count(1)
    tables = [compare_with_peers, compare_at_every_length, time_long_sentences, time_the_rest]
    for table in (*tables, compare_threads, compare_imports):
        table()
        print()
