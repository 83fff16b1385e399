from collections.abc import Callable, Sequence
from typing import Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = ["MAX_SMOOTHING", "Corpus", "Learner", "Table"]

MAX_SMOOTHING: float

_Progress: TypeAlias = Callable[[int], object]

@final
class Corpus:
    def __new__(cls, table: Table | None) -> Self: ...
    def __len__(self) -> int: ...
    def add(
        self,
        name: str,
        forms: Sequence[str],
        heads: Sequence[int | None] | None,
        weights: NDArray[np.float32] | None,
    ) -> None: ...

@final
class Learner:
    def __new__(
        cls, corpus: Corpus, smoothing: float, leave_one_out: bool, progress: _Progress
    ) -> Self: ...
    def step(self, progress: _Progress) -> float: ...
    def trees(self, progress: _Progress) -> list[list[int]]: ...
    def table(self) -> Table: ...

@final
class Table:
    def __new__(
        cls,
        words: Sequence[str],
        smoothing: float,
        tokens: NDArray[np.float64],
        pairs: NDArray[np.uint32],
        counts: NDArray[np.float64],
    ) -> Self: ...
    def __len__(self) -> int: ...
    @property
    def words(self) -> list[str]: ...
    @property
    def smoothing(self) -> float: ...
    def arrays(self) -> tuple[NDArray[np.float64], NDArray[np.uint32], NDArray[np.float64]]: ...
    def probability(self, head: str | None, to_left: bool, dependent: str | None) -> float: ...
    def parse(self, corpus: Corpus) -> list[list[int]]: ...
