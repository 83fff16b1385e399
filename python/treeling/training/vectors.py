"""A frozen encoder's vectors, computed once and kept on disk within a size bound."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs
import safetensors.torch
import torch
from torch import Tensor

from treeling.batching import cut_chunks
from treeling.errors import InputError
from treeling.files import open_output
from treeling.model.encoder.words import WordEncoder
from treeling.model.examples import Example
from treeling.progress import log, progress_bar

MAX_CACHE_BYTES = 4 << 30
# Whole chunks are cached, not sentences: the last bits of a vector depend on its batch, and a
# run must not depend on what the cache held.
CHUNK_WORDS = 4096
# Raise it when the same encoder and words begin to give other vectors.
CACHE_FORMAT = 1


def cache_folder() -> Path:
    root = os.environ.get("TREELING_CACHE") or platformdirs.user_cache_dir("treeling")
    return Path(root) / "vectors"


def attach_vectors(examples: Sequence[Example], encoder: WordEncoder) -> None:
    """Give each example its vectors, mapped from files so that they need not fit in memory."""
    identity = f"{CACHE_FORMAT} {encoder.identity()} {encoder.transformer.device}"
    with progress_bar("encoding", "words", sum(map(len, examples))) as bar:
        for chunk in cut_chunks(examples, CHUNK_WORDS):
            vectors = _cached_vectors([example.words for example in chunk], encoder, identity)
            for example, own in zip(chunk, vectors.split([*map(len, chunk)]), strict=True):
                example.vectors = own
            bar.update(len(vectors))


def _cached_vectors(sentences: list[list[str]], encoder: WordEncoder, identity: str) -> Tensor:
    key = json.dumps([identity, sentences])
    path = cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.vectors"
    with suppress(OSError, safetensors.SafetensorError):  # absent or cut short: compute it again
        os.utime(path)
        return safetensors.torch.load_file(path)["vectors"]
    limit = torch.finfo(torch.float16).max
    vectors: Tensor = encoder(sentences).words.clamp(-limit, limit).to("cpu", torch.float16)
    try:
        with open_output(path) as file:
            file.write(safetensors.torch.save({"vectors": vectors}))
        vectors = safetensors.torch.load_file(path)["vectors"]
        _evict_oldest(path.parent)
    except (OSError, InputError) as error:
        log.warning("Vectors are not cached (%s). TREELING_CACHE names another folder.", error)
    return vectors


def _evict_oldest(folder: Path) -> None:
    used = 0
    with suppress(FileNotFoundError):  # another run is evicting too
        for path in sorted(folder.glob("*.vectors"), key=lambda path: -path.stat().st_mtime_ns):
            used += path.stat().st_size
            if used > MAX_CACHE_BYTES:
                path.unlink()
