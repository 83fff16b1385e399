"""This script compares the stubs of `treeling._core` with the built extension, by stubtest."""

import sys
from types import ModuleType

from mypy import stubtest

from treeling import _core

# An extension's submodules are only its attributes, and stubtest must be able to import them.
for name, submodule in vars(_core).items():
    if isinstance(submodule, ModuleType):
        sys.modules[f"{_core.__name__}.{name}"] = submodule

sys.exit(stubtest.test_stubs(stubtest.parse_options([_core.__name__, "--concise"])))
