"""The code that docs/moving-over.md offers."""

import re

import pytest
import torch
import torch_struct

from decode import oracles
from support import EXAMPLES
from treeling import decode

PAGE = (EXAMPLES.parent / "docs" / "moving-over.md").read_text("utf-8")
CODE, CONVERSIONS = re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S)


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


@pytest.mark.filterwarnings("ignore:.*arg_constraints")
def test_the_conversions_give_the_results_of_torch_struct():
    exec(CONVERSIONS, page := {"torch": torch})
    potentials = torch.randn(2, 7, 7, generator=torch.manual_seed(0), requires_grad=True)
    peer, scores = torch_struct.DependencyCRF(potentials), page["from_torch_struct"](potentials)
    marginals = decode.marginals(scores, single_root=False)
    torch.testing.assert_close(page["to_torch_struct"](marginals), peer.marginals)
    torch.testing.assert_close(decode.entropy(scores, single_root=False), peer.entropy)
    trees = page["as_arcs"](decode.kbest(scores, 3, single_root=False)[0])
    torch.testing.assert_close(page["to_torch_struct"](trees).transpose(0, 1), peer.topk(3))
    labelled = torch.stack([potentials, potentials.mT], -1)
    scores = torch.vmap(page["from_torch_struct"], -1, -1)(labelled)
    torch.testing.assert_close(
        decode.labelled.log_partition(scores, single_root=False),
        torch_struct.DependencyCRF(labelled).partition,
    )
