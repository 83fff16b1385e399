"""This module puts language and task modules into an encoder, through `adapters`."""

from collections.abc import Sequence
from typing import Any

import adapters
from adapters.composition import Fuse, Stack
from adapters.methods.bottleneck import BottleneckLayer
from adapters.methods.prefix_tuning import PrefixTuningLayer
from torch import Tensor

from treeling.errors import ModelError
from treeling.model.encoder import fusion, unipelt
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.storage.format import reporting_damage
from treeling.recipes.settings import ModuleKind, ModuleSettings

TASK = "task"
# UniPELT's own sizes, for a bottleneck of a sixteenth. They grow with the bottleneck.
UNIPELT_REDUCTION, LORA_RANK, PREFIX_LENGTH = 16, 8, 10


def module_config(kind: ModuleKind, reduction: float, *, invertible: bool) -> dict[str, Any]:
    """Return the `adapters` configuration of a bottleneck adapter or a UniPELT module."""
    config = adapters.SeqBnConfig(reduction_factor=reduction)
    if invertible:
        config = config.replace(inv_adapter="nice", inv_adapter_reduction_factor=reduction)
    if kind == "unipelt":
        scale = UNIPELT_REDUCTION / reduction
        prefix = adapters.PrefixTuningConfig(prefix_length=max(round(PREFIX_LENGTH * scale), 1))
        lora = adapters.LoRAConfig(r=max(round(LORA_RANK * scale), 1))
        config = adapters.UniPELTConfig(prefix, config, lora)
    return dict(config.to_dict())


def kind_of(config: dict[str, Any]) -> ModuleKind:
    """Return the kind of module that an `adapters` configuration describes."""
    return "unipelt" if config.get("architecture") == "union" else "bottleneck"


def check_supported(config: dict[str, Any], place: object) -> None:
    """Refuse a configuration that our stacking and fusion would run wrongly."""
    parts = config["configs"] if kind_of(config) == "unipelt" else [config]
    bottlenecks = [part for part in parts if "reduction_factor" in part]
    is_unipelt = {part.get("architecture") for part in parts} == {"prefix_tuning", None, "lora"}
    is_gated = all(part.get("use_gating") for part in parts)
    is_gated_as_ours = (is_unipelt and is_gated) if len(parts) > 1 else not is_gated
    if not bottlenecks or not is_gated_as_ours:
        raise ModelError(
            f"{place}: is neither a bottleneck adapter nor UniPELT. Give one of those."
        )


def enable(transformer: Any) -> None:
    """Prepare an encoder for modules, in place."""
    try:
        adapters.init(transformer)
        transformer.iter_layers()
    except (ValueError, AttributeError) as error:
        raise ModelError(
            f"`adapters` cannot put modules into a {transformer.config.model_type} encoder. "
            "Use another, such as mBERT or XLM-R."
        ) from error
    # Each layer registers the one pool of prefixes, whose weights would be saved once for each.
    for layer in list(transformer.modules()):
        if isinstance(layer, PrefixTuningLayer) and "pool" in layer._modules:
            layer.__dict__["pool"] = layer._modules.pop("pool")


def attach(transformer: Any, spec: EncoderSpec, settings: ModuleSettings) -> None:
    """Add the spec's language modules, fused if they are two, under the task module if any.

    Whatever has no weights in `spec` is new, and is all that will be trained.
    """
    enable(transformer)
    language = list(spec.modules)
    task = [TASK] if settings.task else []
    for name, config in spec.modules.items():
        with reporting_damage(f"the language module {name}"):
            transformer.add_adapter(name, adapters.AdapterConfig.load(config))
            _restore(weights_of(transformer, name), name, spec.weights)
    kinds = set(map(kind_of, spec.modules.values()))
    if task:
        config = module_config(settings.kind, settings.task_reduction, invertible=False)
        transformer.add_adapter(TASK, adapters.AdapterConfig.load(config))
        kinds.add(settings.kind)
    fused = Fuse(*language) if len(language) > 1 else None
    if fused:
        _check_fusable(transformer, language)
        # `add_adapter_fusion` knows neither AdapterFusion+ nor UniPELT.
        transformer.adapters_config.add_fusion(language, fusion.CONFIG, fused.name)
        for layer in transformer.modules():
            if isinstance(layer, BottleneckLayer) and language[0] in layer.adapters:
                fusion_layer = fusion.make_fusion(settings.fusion, transformer.config.hidden_size)
                layer.adapter_fusion_layer[fused.name] = fusion_layer
    if "unipelt" in kinds:
        unipelt.install(transformer, language, task, settings.fusion)
    below_task = [fused] if fused else language
    transformer.adapters_config.active_setup = Stack(*below_task, *task)


def weights_of(transformer: Any, module: str) -> dict[str, Tensor]:
    """Return the parameters of one module, under AdapterHub's names."""
    return {name: w for name, w in transformer.named_parameters() if module in name.split(".")}


def start_as_identity(transformer: Any) -> None:
    """Zero the last layer of each new adapter, which then starts by changing nothing."""
    for name, weight in transformer.named_parameters():
        if weight.requires_grad and any(
            last in name for last in (".adapter_up.", ".F.2.", ".G.2.")
        ):
            weight.data.zero_()


def fusion_penalty(transformer: Any) -> Tensor | float:
    """Return how far the bottleneck fusions' value matrices have moved from the identity."""
    return sum(
        fusion.distance_from_identity(weight)
        for name, weight in transformer.named_parameters()
        if "adapter_fusion_layer" in name and name.endswith("value.weight")
    )


def _check_fusable(transformer: Any, names: Sequence[str]) -> None:
    """Refuse two modules that sit in different places, or whose prefixes differ in length."""

    def layout(module: str) -> set[tuple[str, int]]:
        return {
            (name.replace(f".{module}.", "."), len(weight) if ".wte." in name else 0)
            for name, weight in weights_of(transformer, module).items()
            if not name.startswith("invertible")
        }

    if layout(names[0]) != layout(names[1]):
        raise ModelError(
            f"the language modules {' and '.join(names)} are built differently, so they cannot be "
            "fused. Use a recipe with one of them, such as madx-va, or two adapters of one design."
        )


def _restore(parameters: dict[str, Tensor], module: str, saved: dict[str, Tensor]) -> None:
    if not any(name.startswith(f"{module}/") for name in saved):
        return
    for name, parameter in parameters.items():
        weight = saved[f"{module}/{name}"]
        if "control_trans.2" in name:  # the prefixes of all layers, of which some may be left out
            weight = weight[: len(parameter)]
        if weight.shape != parameter.shape:
            raise ValueError(f"the tensor {name} does not fit the encoder")
        parameter.requires_grad_(False).copy_(weight)
