"""This module draws scores by epoch, and two models' difference on each treebank."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import treeling
from treeling._util.files import Paths, StrPath, as_list, display_name
from treeling.corpus import open_reader
from treeling.errors import InputError
from treeling.experiments.pictures import drawable, picture

__all__ = ["differences", "plot_curves", "plot_differences", "read_history"]

Curves = dict[str, dict[float, float]]  # scores by treebank and epoch

PANELS_IN_A_ROW = 4
MAX_PANELS = 200


def read_history(path: StrPath, metric: str = "UAS") -> Curves:
    """Return one metric's scores by treebank and epoch, from a MODEL.history.jsonl."""
    curves: Curves = {}
    with open_reader(path, "text") as reader:
        for number, line in enumerate("".join(iter(reader.read_text, "")).split("\n"), 1):
            try:
                if line.strip() and metric in (row := json.loads(line)):
                    curve = curves.setdefault(str(row["treebank"]), {})
                    curve[float(row["epoch"])] = float(row[metric])
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(
                    f"{display_name(path)}, line {number}: not a line of a history. "
                    "Name the MODEL.history.jsonl that `treeling train --watch` wrote."
                ) from error
    if not curves:
        raise InputError(f"{display_name(path)}: has no {metric}. Choose another --metric.")
    return curves


def plot_curves(
    histories: Paths,
    output: StrPath,
    *,
    metric: str = "UAS",
    treebanks: Sequence[str] = (),
    force: bool = False,
) -> None:
    """Draw the scores of training runs by epoch.

    One run's treebanks share a panel (Figure 2). Several runs get a panel for each treebank (Figure
    1).
    """
    paths = as_list(histories)
    names = [Path(display_name(path)).name.removesuffix(".history.jsonl") for path in paths]
    if len(set(names)) < len(names):
        names = [display_name(path) for path in paths]
    runs = {name: read_history(path, metric) for name, path in zip(names, paths, strict=True)}
    known = [*dict.fromkeys(treebank for curves in runs.values() for treebank in curves)]
    if missing := [treebank for treebank in treebanks if treebank not in known]:
        raise InputError(f"no history has {missing[0]}. Choose among {', '.join(known)}.")
    shown = treebanks or known
    if not 0 < len(shown) <= MAX_PANELS:
        raise InputError(f"{len(shown)} treebanks cannot be drawn. Choose 1 to {MAX_PANELS}.")
    panels = {
        treebank: {name: curves[treebank] for name, curves in runs.items() if treebank in curves}
        for treebank in shown
    }
    if len(runs) == 1:
        panels = {"": {treebank: runs[names[0]][treebank] for treebank in shown}}
    columns = min(len(panels), PANELS_IN_A_ROW)
    rows = math.ceil(len(panels) / columns)
    with picture(output, (2 + 4 * columns, 3.5 * rows), force=force) as figure:
        for number, (title, curves) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, number)
            lines = []
            for curve in curves.values():
                lines += axes.plot(list(curve), list(curve.values()), marker=".")
            axes.set(title=drawable([title])[0], xlabel="epoch", ylabel=metric)
            axes.legend(lines, drawable(curves))


def differences(
    baseline: StrPath, other: StrPath, treebanks: Paths, *, metric: str = "UAS"
) -> dict[str, float]:
    """Return the other model's score less the baseline's, on each file or folder's test file."""
    from treeling.recipes import load_recipe
    from treeling.training.data import read_annotated

    gold = read_annotated(load_recipe(), None, watch=treebanks, lenient=True).watched
    for name, sentences in gold.items():
        if metric not in (known := treeling.evaluate(sentences, sentences, partial=True)):
            raise InputError(f"{name}: has no {metric}. Choose among {', '.join(known)}.")
    parsers = treeling.load(baseline), treeling.load(other)
    gains = {}
    for name, sentences in gold.items():
        before, after = (
            treeling.evaluate(sentences, parser.annotate(sentences), partial=True)[metric]
            for parser in parsers
        )
        gains[name] = after - before
    return gains


def plot_differences(
    gains: Mapping[str, float],
    output: StrPath,
    *,
    metric: str = "UAS",
    first: Sequence[str] = (),
    force: bool = False,
) -> None:
    """Draw a bar for each treebank's gain (Figure 3).

    Treebanks whose language code is in `first` stand left of a dotted line.
    """
    leading = {name for name in gains if name.partition("_")[0] in first}
    names = sorted(gains, key=lambda name: (name not in leading, -gains[name]))
    with picture(output, (3 + 0.2 * len(names), 4), force=force) as figure:
        axes = figure.subplots()
        colours = ["tab:blue" if gains[name] >= 0 else "tab:orange" for name in names]
        axes.bar(range(len(names)), [gains[name] for name in names], color=colours)
        axes.set_xticks(range(len(names)), drawable(names), rotation=90)
        axes.axhline(0, color="black", linewidth=0.5)
        if leading:
            axes.axvline(len(leading) - 0.5, color="tab:red", linestyle=":")
        axes.set(ylabel=f"difference in {metric}")
