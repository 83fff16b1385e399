"""These hashes are the same in every process, unlike `hash`."""

import hashlib
from collections.abc import Iterable


def digest(parts: Iterable[object]) -> str:
    """Return the SHA-256 of the parts' strings, in hexadecimal."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(f"{part}\0".encode())
    return hasher.hexdigest()


def fingerprint(text: str) -> int:
    """Return a 64-bit hash of a text."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
