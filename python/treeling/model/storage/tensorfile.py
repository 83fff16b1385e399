"""This module reads and writes safetensors files, one tensor at a time.

Nothing is copied whole, mapped into memory, or left open.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor

_DTYPES = {
    torch.float64: "F64",
    torch.float32: "F32",
    torch.float16: "F16",
    torch.bfloat16: "BF16",
    torch.int64: "I64",
    torch.int32: "I32",
    torch.int8: "I8",
    torch.uint8: "U8",
    torch.bool: "BOOL",
}


def serialized(
    tensors: Mapping[str, Tensor], metadata: Mapping[str, str] | None = None
) -> Iterator[bytes | memoryview]:
    """Yield the parts of a safetensors file, in order.

    The library's own writers need the whole file in memory, or all of a GPU's tensors on the CPU.
    """
    # Wide types come first, so that every tensor is aligned.
    names = sorted(tensors, key=lambda name: (-tensors[name].element_size(), name))
    header: dict[str, object] = {"__metadata__": dict(metadata)} if metadata else {}
    start = 0
    for name in names:
        tensor = tensors[name]
        offsets = [start, start + tensor.nbytes]
        header[name] = {
            "dtype": _DTYPES[tensor.dtype],
            "shape": tensor.shape,
            "data_offsets": offsets,
        }
        start += tensor.nbytes
    encoded = json.dumps(header, separators=(",", ":")).encode()
    encoded += b" " * (-len(encoded) % 8)
    yield len(encoded).to_bytes(8, "little") + encoded
    for name in names:
        if tensors[name].numel():
            yield tensors[name].detach().cpu().contiguous().view(-1).view(torch.uint8).numpy().data


def read_metadata(path: Path) -> dict[str, str]:
    """Return the metadata in a file's header, and read no tensor."""
    with safe_open(path, "pt", backend="pread") as file:
        return file.metadata() or {}


def read_tensors(
    path: Path, is_wanted: Callable[[str], bool] = lambda _: True
) -> dict[str, Tensor]:
    """Return those tensors of a file whose names `is_wanted` accepts."""
    with safe_open(path, "pt", backend="pread") as file:
        return {name: file.get_tensor(name) for name in filter(is_wanted, file.keys())}


def json_tensor(document: object) -> Tensor:
    """Return a JSON document as a tensor of bytes."""
    return torch.frombuffer(bytearray(json.dumps(document).encode()), dtype=torch.uint8)


def tensor_json(tensor: Tensor) -> Any:
    """Return the document that `json_tensor` was given."""
    return json.loads(tensor.numpy().tobytes())
