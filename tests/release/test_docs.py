"""The manual's examples, with the tiny model in place of the starter."""

import re
import shlex
import shutil
from functools import partial

import pytest
import typer.main

import tiny
import treeling.spacy_component
from support import EXAMPLES, run_cli
from treeling.cli import app

ROOT = EXAMPLES.parent
PAGES = {path.stem: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
# The commands of other pages need whole UD releases, or hours.
RUN = ("README", "tutorial", "commands", "evaluation", "augment", "bigram", "transliteration")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    words = (shlex.split(line, comments=True) for line in lines)
    return [each[each.index("treeling") + 1 :] for each in words if "treeling" in each]


@pytest.fixture
def clone(model, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", RUN)
def test_the_commands_run(page, clone, model, encoder):
    for command in commands(page):
        if command[0] != "serve":
            result = run_cli(*command, prepare=partial(tiny.stand_in_for_defaults, model, encoder))
            assert result.returncode == 0, (command, result.stderr)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_every_command_has_its_options(page):
    for words in commands(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("treeling", words)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_runs(page, clone, model):
    shutil.copytree(model, clone / "model")
    try:
        exec("".join(blocks(page, "python")), {})
    finally:
        treeling.threads.set_count(None)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")
    ):
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
