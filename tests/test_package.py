"""The package says what it is and what it offers."""

import importlib
import importlib.metadata
import pkgutil
import re
import subprocess
import sys

import pytest

import treeling
from support import EXAMPLES, run_cli


def test_the_version_is_that_of_the_installed_distribution():
    assert treeling.__version__ == importlib.metadata.version("treeling")
    assert run_cli("--version").stdout == f"treeling {treeling.__version__}\n"


def test_help_version_and_dir_import_neither_torch_nor_numpy():
    script = """if True:
        import sys, treeling, treeling.cli
        assert {"train", "load", "evaluate", "Parser", "corpus"} <= set(dir(treeling))
        for option in ("--help", "--version"):
            treeling.cli.app([option], standalone_mode=False)
        print({"torch", "numpy"} & set(sys.modules))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == b"set()"


def test_every_call_on_the_python_page_needs_only_import_treeling():
    page = (EXAMPLES.parent / "docs" / "python.md").read_text("utf-8")
    packages = set(re.findall(r"^\| `treeling\.(\w+)", page, re.M))
    assert "server" in packages
    assert packages <= set(treeling.__all__)


def test_every_exported_name_exists():
    found = pkgutil.walk_packages(treeling.__path__, "treeling.")
    n_names = 0
    for name in ["treeling", *(each.name for each in found)]:
        if name == "treeling.__main__":
            continue
        if name == "treeling.spacy_component":
            continue  # spaCy is optional, and has the next test
        module = importlib.import_module(name)
        exported = getattr(module, "__all__", [])
        assert exported or not name.startswith("treeling.jobs."), name
        assert [each for each in exported if not hasattr(module, each)] == [], name
        n_names += len(exported)
    assert n_names > len(treeling.__all__)


def test_every_exported_name_of_the_spacy_component_exists():
    pytest.importorskip("spacy")
    module = importlib.import_module("treeling.spacy_component")
    assert all(hasattr(module, name) for name in module.__all__)
