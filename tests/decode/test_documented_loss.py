"""The CRF loss that docs/moving-over.md offers."""

import re

import pytest
import torch

from decode import oracles
from support import EXAMPLES

PAGE = (EXAMPLES.parent / "docs" / "moving-over.md").read_text("utf-8")
CODE = re.search(r"^```python\n(.*?)^```", PAGE, re.M | re.S)[1]


def run_with(scores, monkeypatch):
    """The page's variables, after its code has run on these scores in place of random ones."""
    monkeypatch.setattr(torch, "randn", lambda *_, **__: scores)
    exec(CODE, variables := {})
    return variables


def test_the_loss_of_a_non_projective_tree_falls_to_zero_and_no_further(monkeypatch):
    untrained = run_with(torch.zeros(1, 5, 5), monkeypatch)
    heads = untrained["heads"][0, 1:]
    assert not oracles.is_tree(heads.tolist(), projective=True, single_root=True)
    n_trees = len(oracles.all_trees(4, False, True))
    assert untrained["loss"].exp().item() == pytest.approx(n_trees, rel=1e-4)
    scores = torch.zeros(1, 5, 5)
    scores[0, range(1, 5), heads] = 30
    assert run_with(scores, monkeypatch)["loss"].item() == pytest.approx(0, abs=1e-4)
