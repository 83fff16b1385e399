"""This package finds trees, and measures distributions over trees, under arc-factored scores.

`scores` is `[n+1, n+1]` or `[batch, n+1, n+1]`, indexed `[dependent, head]` with ROOT at 0, as a
NumPy array or a torch tensor; the same kind comes back. It is never changed, and no other thread
may change it during a call. ROOT's row, the diagonal and padding are ignored. `-inf` forbids an
arc, as does a masked array's mask. `lengths` counts each sentence's words without ROOT. With
`single_root`, exactly one word hangs from ROOT. Every float result of a tensor has a gradient.

NaN, `+inf`, no possible tree, and wrong shapes or lengths raise `ValueError`, naming the sentence.
"""

from treeling._core import trees as _core
from treeling.decode import labelled
from treeling.decode._distribution import entropy, kl, log_partition, log_prob, marginals
from treeling.decode._trees import eisner, kbest, mst, sample

__all__ = [
    "MAX_WORDS",
    "MAX_WORDS_MST",
    "eisner",
    "entropy",
    "kbest",
    "kl",
    "labelled",
    "log_partition",
    "log_prob",
    "marginals",
    "mst",
    "sample",
]

MAX_WORDS = _core.MAX_WORDS_CUBIC
"""The longest sentence for every function but `mst`."""
MAX_WORDS_MST = _core.MAX_WORDS_QUADRATIC
"""The longest sentence for `mst`."""
