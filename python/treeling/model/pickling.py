"""This module takes a model apart for another process, since adapters cannot be pickled."""

from dataclasses import fields
from typing import Any

import torch

from treeling._util.devices import using_device
from treeling.corpus import Segmenter
from treeling.model.folder import Model
from treeling.model.network import Network, open_encoder
from treeling.model.weights import restore_weights, trained_weights


def model_state(model: Model) -> dict[str, Any]:
    """Return all that makes up a model, in a form that can be pickled. Nothing is pruned."""
    network = model.network
    state = {field.name: getattr(model, field.name) for field in fields(model)}
    state["segmenter"] = model.segmenter.to_json() if model.segmenter else None
    spec = network.encoder.spec if network.encoder else None
    weights = trained_weights(network)
    state["network"] = network.recipe, network.vocabulary, spec, weights, network.device
    return state


def model_from_state(state: dict[str, Any]) -> Model:
    """Return the model that `model_state` took apart, on the same device."""
    recipe, vocabulary, spec, weights, device = state["network"]
    # The new weights are all overwritten, so they must not move the generator.
    with torch.random.fork_rng(devices=[]), using_device("cpu" if device.type == "cpu" else None):
        network = Network(recipe, vocabulary, open_encoder(recipe, spec))
    restore_weights(network, weights)
    segmenter = Segmenter(state["segmenter"]) if state["segmenter"] else None
    rebuilt: dict[str, Any] = {"network": network.to(device), "segmenter": segmenter}
    return Model(**state | rebuilt)
