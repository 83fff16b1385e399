"""The manual against the product. Its examples run with the tiny model in place of the starter."""

import inspect
import re
import shlex
import shutil
import subprocess
import sysconfig
import tomllib
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args

import pytest
import typer.main

import tiny
import treeling.spacy_component
from support import EXAMPLES, run_cli
from treeling import corpus
from treeling.cli import app
from treeling.recipes import flatten, load_recipe

ROOT = EXAMPLES.parent
PAGES = {
    path.stem: path
    for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))
}
# The other commands need whole UD releases, or hours.
RUN = ("README", "commands", "audit", "evaluation", "augment", "bigram", "transliteration")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S)


def shell_lines(page, n_blocks=None):
    lines = "".join(blocks(page, "sh")[:n_blocks]).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True) for line in lines]


def commands(page, n_blocks=None):
    words = shell_lines(page, n_blocks)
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


def test_the_tutorial_ends_in_a_valid_treebank(clone, model, encoder):
    answers = {each.sent_id: each for each in corpus.read(EXAMPLES / "story-analysed.conllu")}

    def cells(sentence):
        return {column: getattr(sentence, column) for column in corpus.COLUMN_NAMES}

    for program, *words in shell_lines("tutorial"):
        if program == "udvalidate":
            script = Path(sysconfig.get_path("scripts"), program)
            report = subprocess.run([script, *words], capture_output=True, text=True, check=True)
        elif words[0] != "serve":
            result = run_cli(*words, prepare=partial(tiny.stand_in_for_defaults, model, encoder))
            assert result.returncode == 0, (words, result.stderr)
        if words[0] == "view":  # the reader now corrects this batch
            drafts = corpus.read(words[1])
            corpus.write([d.annotated(**cells(answers[d.sent_id])) for d in drafts], words[1])
    assert "*** PASSED ***" in report.stderr
    merged = [(each.sent_id, cells(each), each.misc) for each in corpus.read("treebank.conllu")]
    assert merged == [(each.sent_id, cells(each), each.misc) for each in answers.values()]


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


def test_the_readme_leads_to_every_page():
    readme = PAGES["README"].read_text("utf-8")
    assert [path.name for path in ROOT.glob("docs/*.md") if f"docs/{path.name}" not in readme] == []


def test_every_setting_is_shown_with_its_default():
    rows = re.findall(
        r"^\| `(\w+\.\w+)` \| `(.+?)` \| \S", PAGES["recipes"].read_text("utf-8"), re.M
    )
    shown = {key: tomllib.loads(f"value = {value}")["value"] for key, value in rows}
    assert shown == dict(flatten(load_recipe().model_dump(mode="json")))


@pytest.mark.parametrize("page", ["scriptmix", "udify"])
def test_the_short_example_of_each_paper_runs(page, clone, encoder):
    for command in commands(page, n_blocks=1):
        result = run_cli(*command, *(["--encoder", encoder] if command[0] == "train" else []))
        assert result.returncode == 0, (command, result.stderr)


def python_sections():
    """Each section of the Python page: its calls with their parameters, and those it explains."""
    sections = []
    for text in PAGES["python"].read_text("utf-8").split("\n## "):
        calls = re.findall(r"^\| `([\w.]+)\((.*?)\)` \|", text, re.M)
        first_cells = re.findall(r"^\| (`[\w`, ]+`) \|", text, re.M)
        explained = set(re.findall(r"\w+", " ".join(first_cells)))
        sections.append(({name: re.findall(r"\w+", listed) for name, listed in calls}, explained))
    return sections


def parameters_of(call):
    function = resolve_name(call.replace("parser.", "treeling.Parser."))
    names = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = get_args(parameter.annotation)  # Unpack[Options]
            names += options.__annotations__
        elif parameter.name != "self":
            names.append(parameter.name)
    return names


def test_every_public_function_is_on_the_python_page():
    functions = [name for name in treeling.__all__ if inspect.isfunction(getattr(treeling, name))]
    documented = {call for calls, _ in python_sections() for call in calls}
    assert "train" in functions
    assert {f"treeling.{name}" for name in functions} <= documented


def test_every_parameter_is_named_and_explained():
    sections = python_sections()
    shared = set().union(*(explained for calls, explained in sections if not calls))
    for calls, explained in sections:
        for call, listed in calls.items():
            assert listed == parameters_of(call), call
            assert set(listed) <= explained | shared, call
