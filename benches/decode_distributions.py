"""Distributions over trees against SuPar and torch-struct. Prints tables of docs/decoders.md.

    pip install --no-deps supar==1.1.4
    python benches/decode_distributions.py

Each library gets the same float32 tensors in its own layout, one root, and one thread.
"""

import argparse
import functools
import importlib.util
import sys
import warnings

import torch
import torch_struct

from timing import best_seconds, print_header, print_row
from treeling import decode, threads

# The peers are at their fastest with batches of about these sizes.
BATCHES = {10: 512, 25: 128, 50: 48, 100: 16}
SAMPLES, BEST = 10, 5


def import_supar_structs():
    """SuPar's distributions without its parsers, which need Stanza and NLTK."""
    for name in ("supar", "supar.utils"):
        sys.modules[name] = importlib.util.module_from_spec(importlib.util.find_spec(name))
    return importlib.import_module("supar.structs")


def our_calls(p, q, heads, partial, projective):
    options = {"projective": projective}
    return {
        "log_partition": lambda: decode.log_partition(p, **options),
        "log_prob": lambda: decode.log_prob(p, heads, **options),
        "log_prob, partial": lambda: decode.log_prob(p, partial, **options),
        "marginals": lambda: decode.marginals(p, **options),
        "entropy": lambda: decode.entropy(p, **options),
        "kl": lambda: decode.kl(p, q, **options),
        "sample, 1": lambda: decode.sample(p, 1, **options, seed=0),
        f"sample, {SAMPLES}": lambda: decode.sample(p, SAMPLES, **options, seed=0),
        f"kbest, {BEST}": lambda: decode.kbest(p, BEST, **options),
    }


def supar_calls(p, q, heads, partial, projective):
    structs = import_supar_structs()
    crf = structs.DependencyCRF if projective else structs.MatrixTree
    disagrees = (partial[..., None] != torch.arange(p.shape[-1])) & (partial[..., None] >= 0)
    calls = {
        "log_partition": lambda: crf(p).log_partition,
        "log_prob": lambda: crf(p).log_prob(heads.clamp(min=0)),
        "log_prob, partial": lambda: (
            crf(p.masked_fill(disagrees, -1e9)).log_partition - crf(p).log_partition
        ),
        "marginals": lambda: crf(p).marginals,
        "entropy": lambda: crf(p).entropy,
        "kl": torch.enable_grad()(lambda: crf(p).kl(crf(q))),
    }
    if projective:
        calls["kl"] = lambda: crf(p).kl(crf(q))
        calls[f"kbest, {BEST}"] = torch.enable_grad()(lambda: crf(p).topk(BEST))
    return calls


def torch_struct_calls(p, q, heads, partial, projective):
    kind = torch_struct.DependencyCRF if projective else torch_struct.NonProjectiveDependencyCRF
    crf = functools.partial(kind, multiroot=False)
    arcs = torch.arange(p.shape[-1] + 1)
    tree = to_torch_struct((heads[..., None] == arcs).float())
    disagrees = to_torch_struct((partial[..., None] != arcs) & (partial[..., None] >= 0))
    calls = {
        "log_partition": lambda: crf(p).partition,
        "log_prob": lambda: (p * tree).sum((1, 2)) - crf(p).partition,
        "log_prob, partial": lambda: (
            crf(p.masked_fill(disagrees, -1e9)).partition - crf(p).partition
        ),
        "marginals": lambda: crf(p).marginals,
    }
    if projective:
        calls["log_prob, partial"] = torch.enable_grad()(calls["log_prob, partial"])
        calls["entropy"] = lambda: crf(p).entropy
        for count in (1, SAMPLES):
            calls[f"sample, {count}"] = torch.enable_grad()(lambda n=count: crf(p).sample((n,)))
        calls[f"kbest, {BEST}"] = lambda: crf(p).topk(BEST)
    return calls


def to_torch_struct(arcs):
    """`[dependent, head]` as `[head, dependent]` without ROOT, whose arcs are on the diagonal."""
    moved = arcs[:, 1:, 1:].mT.contiguous()
    moved.diagonal(dim1=1, dim2=2)[:] = arcs[:, 1:, 0]
    return moved


def timed_job(call, scores, backward):
    weights = torch.rand(scores.shape)

    def job():
        with torch.set_grad_enabled(backward):
            result = call()
        if backward:
            incoming = weights if result.ndim > 1 else torch.ones_like(result)
            torch.autograd.grad(result, scores, incoming)

    return job


def jobs_of(words, projective):
    """For each function and pass, the jobs of Treeling and of the peers that have it."""
    torch.manual_seed(words)
    p, q = torch.randn(2, BATCHES[words], words + 1, words + 1)
    heads = decode.sample(p, 1, projective=projective)[:, 0]
    partial = heads.masked_fill(torch.rand(heads.shape) < 0.5, -1)
    jobs = {}
    for library in (our_calls, supar_calls, torch_struct_calls):
        layout = to_torch_struct if library is torch_struct_calls else torch.clone
        for backward in (False, True):
            # torch-struct's chart fails without a gradient.
            scores = layout(p).requires_grad_(backward or projective)
            for name, call in library(scores, layout(q), heads, partial, projective).items():
                if not (backward and name.startswith(("sample", "kbest"))):
                    jobs.setdefault((name, backward), []).append(timed_job(call, scores, backward))
    return jobs


def cell(jobs, sentences, rounds):
    ours, *peers = jobs
    # A call that follows a peer's finds the cache cold, which a peer's long calls do not notice.
    times = best_seconds(ours, ours, ours, *peers, rounds=rounds)
    ours, peer = min(times[:3]), min(times[3:], default=None)
    return f"{ours / sentences * 1e6:.3g}" + (f" (**{peer / ours:.1f}x**)" if peer else "")


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--family", choices=["projective", "non-projective"])
    options.add_argument(
        "--rounds", type=int, default=2, help="five times as many if not projective"
    )
    arguments = options.parse_args()
    warnings.filterwarnings("ignore", message=".*arg_constraints")
    torch.set_num_threads(1)
    threads.set_count(1)
    for family in [arguments.family] if arguments.family else ["projective", "non-projective"]:
        projective = family == "projective"
        rounds = arguments.rounds * (1 if projective else 5)
        jobs = {words: jobs_of(words, projective) for words in BATCHES}
        print_header(f"{family}, µs a sentence", *(f"{words} words" for words in BATCHES))
        for name, backward in jobs[10]:
            cells = (cell(jobs[n][name, backward], BATCHES[n], rounds) for n in BATCHES)
            print_row(name + (", with backward" if backward else ""), *cells)
        print()


if __name__ == "__main__":
    main()
