from collections.abc import Sequence
from typing import Self, final

import numpy as np
from numpy.typing import NDArray

from .conllu import Sentence

__all__ = ["Search", "describe", "is_relation", "is_tag", "occasions", "violations"]

def describe() -> list[tuple[str, str, str]]: ...
def is_tag(label: str) -> bool: ...
def is_relation(label: str) -> bool: ...
def violations(sentence: Sentence, off: Sequence[str]) -> list[tuple[int, int, int | None]]: ...
def occasions(sentence: Sentence) -> list[int]: ...

@final
class Search:
    def __new__(cls, off: Sequence[str], tags: Sequence[str], relations: Sequence[str]) -> Self: ...
    def run(
        self,
        parts: Sequence[tuple[Sentence, int, int, bool]],
        feats: Sequence[str],
        are_feats_given: Sequence[bool],
        first: NDArray[np.int64],
        arcs: NDArray[np.float32] | None,
        scored_heads: NDArray[np.int64],
        relations: NDArray[np.float32],
        tags: NDArray[np.float32],
    ) -> NDArray[np.int64]: ...
