"""How well text is cut in many treebanks: at spaces, by the rules, and after 32 sentences.

    python benches/segmentation_survey.py --half published --each

Reads the treebanks in $TREELING_DATA's wide/, sources/ and field/treebanks/, whose sentences are
shuffled. A draw trains on 32 sentences and cuts the next 200, or as many as there are, as one
paragraph. The languages go to the two halves in turn, in the order of their codes.
"""

import argparse
import logging
import os
import re
import statistics
from itertools import islice
from pathlib import Path

import treeling
from treeling import corpus
from treeling.corpus import Segmenter, Sentence
from treeling.model.privacy.segmenter import scrub_segmenter

HALVES = ("tuning", "published")
METHODS = ("spaces", "rules of 0.1", "rules", "32 sentences in 0.1", "32 sentences")
N_TRAIN, N_TEST, N_DRAWS = 32, 200, 3
# Sentences are scored where over this share of them end in a stop.
STOPPED_SHARE = 0.8
ODD_SPACE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b]")
STOP = re.compile(r"[.!?…。！？؟۔।॥።։][\s\"'»”’)\]“«›]*$")


def treebanks(half: str) -> list[Path]:
    data = Path(os.environ["TREELING_DATA"])
    folders = ("wide", "sources", "field/treebanks")
    paths = {path: path.name.split("_")[0] for f in folders for path in data.glob(f"{f}/*.conllu")}
    languages = sorted({*paths.values()})[HALVES.index(half) :: 2]
    return sorted((path for path in paths if paths[path] in languages), key=lambda path: path.name)


def is_scorable(sentence: Sentence) -> bool:
    """`# text` must spell the tokens, and lack what only the reader takes for a space."""
    text, forms = corpus.text_of(sentence) or "", [form for form, _, _ in sentence.tokens]
    return "".join(text.split()) == "".join("".join(forms).split()) and not ODD_SPACE.search(text)


def measure(
    train: list[Sentence], gold: list[Sentence], rules: Segmenter
) -> dict[str, dict[str, float]]:
    """The scores of each method. Version 0.1 stored its segmenters as they were learned."""
    texts = [corpus.text_of(sentence) or "" for sentence in gold]
    old = Segmenter.untrained(v1=True)
    new = scrub_segmenter(Segmenter.learn(train, rules), train)
    cuts = [corpus.from_text("\n".join(texts), "words", quiet=True)]
    for segmenter in (old, None, Segmenter.learn(train, old), new):
        cuts.append(corpus.from_text(" ".join(texts), quiet=True, segmenter=segmenter))
    is_stopped = sum(bool(STOP.search(text)) for text in texts) > STOPPED_SHARE * len(texts)
    metrics = ("Tokens", "Sentences") if is_stopped else ("Tokens",)
    scores = (treeling.evaluate(gold, cut) for cut in cuts)
    return {
        method: {metric: own[metric] for metric in metrics}
        for method, own in zip(METHODS, scores, strict=True)
    }


def survey(path: Path, *, has_raw: bool) -> dict[tuple[str, str], float]:
    """The mean of the draws, by method and metric. It is empty if the treebank is too small."""
    size = N_TRAIN + N_TEST
    stream = filter(is_scorable, corpus.read(path))
    sentences = [*islice(stream, N_DRAWS * size)]
    raw = "\n".join(corpus.text_of(sentence) or "" for sentence in stream) if has_raw else ""
    rules = Segmenter.untrained().with_abbreviations_of(raw)
    if len(sentences) < 2 * N_TRAIN:
        return {}
    step = size if len(sentences) == N_DRAWS * size else N_TRAIN
    found: dict[tuple[str, str], list[float]] = {}
    for draw in range(N_DRAWS):
        start = draw * step % len(sentences)
        turned = sentences[start:] + sentences[:start]
        for method, scores in measure(turned[:N_TRAIN], turned[N_TRAIN:size], rules).items():
            for metric, score in scores.items():
                found.setdefault((method, metric), []).append(score)
    return {key: statistics.fmean(scores) for key, scores in found.items()}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--half", choices=HALVES, default="tuning")
    options.add_argument("--each", action="store_true", help="print each treebank's Tokens F1")
    options.add_argument("--raw", action="store_true", help="the unused sentences are raw text")
    arguments = options.parse_args()
    logging.disable()  # the scorer warns of blank cells, which play no part here
    surveys = ((path, survey(path, has_raw=arguments.raw)) for path in treebanks(arguments.half))
    results = {path.stem: own for path, own in surveys if own}
    print("| |", " | ".join(METHODS), "|")
    print("|---" * (1 + len(METHODS)) + "|")
    for name, own in results.items() if arguments.each else ():
        print(f"| {name} |", " | ".join(f"{own[method, 'Tokens']:.2f}" for method in METHODS), "|")
    for metric in ("Tokens", "Sentences"):
        scored = [own for own in results.values() if ("rules", metric) in own]
        means = [f"{statistics.fmean(own[m, metric] for own in scored):.2f}" for m in METHODS]
        if metric == "Sentences":
            means[0] = ""  # splitting at spaces is given the sentences
        print(f"| {metric} F1, {len(scored)} treebanks |", " | ".join(means), "|")
    for rival in ("spaces", "rules"):
        leads = {n: own[METHODS[-1], "Tokens"] - own[rival, "Tokens"] for n, own in results.items()}
        behind = [f"{name} {lead:.2f}" for name, lead in leads.items() if lead < 0]
        print(f"\nTokens F1 at 32 sentences is below {rival} on:", ", ".join(behind) or "none")


if __name__ == "__main__":
    main()
