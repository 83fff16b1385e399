"""Hashes that are the same in every process, unlike `hash`."""

import hashlib
from collections.abc import Iterable


def digest(parts: Iterable[object]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(f"{part}\0".encode())
    return hasher.hexdigest()


def fingerprint(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
