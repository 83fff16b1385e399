"""No command loses a person's work, and each can run again over its own output."""

import gzip
import os
import shutil

import pytest

import tiny
import treeling
from support import assert_refused, run_cli, violations, with_cells
from treeling import bigram, corpus
from treeling.augment import augment
from treeling.corpus.confidence import without_confidence
from treeling.corpus.drafts import is_draft
from treeling.corpus.treebank_files import treebank_files
from treeling.experiments.curves import plot_differences
from treeling.recipes import load_recipe
from treeling.training.data import read_annotated
from treeling.translit import romanize_file

GOLD = tiny.TEST.read_text(encoding="utf-8")
WRITERS = ["parse", "keep", "view", "translit", "translit text", "augment", "summary", "bigram"]


def without_heads(_, cells):
    cells[6:8] = "_", "_"


def saved(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture
def text(tmp_path):
    return saved(tmp_path / "text.txt", "Иван пие чай. Котката спи под масата.")


@pytest.fixture
def writers(parser, text):
    table, train = bigram.fit(corpus.read(tiny.TRAIN), iterations=0).table, tiny.TRAIN
    return {
        "parse": lambda out, **force: parser.parse_file(text, out, **force),
        "keep": lambda out, **force: parser.parse_file(train, out, keep=True, **force),
        "view": lambda out, **force: treeling.view.draw(train, out, **force),
        "translit": lambda out, **force: romanize_file(train, out, **force),
        "translit text": lambda out, **force: romanize_file(text, out, **force),
        "augment": lambda out, **force: augment(text, parser, out, **force),
        "summary": lambda out, **force: augment(text, parser, None, summary=out, **force),
        "bigram": lambda out, **force: bigram.parse_file(table, train, out, **force),
    }


@pytest.mark.parametrize("name", WRITERS)
def test_only_force_replaces_a_persons_file(writers, name, tmp_path):
    precious = {
        "gold.conllu": GOLD.encode(),
        "gold.conllu.gz": gzip.compress(GOLD.encode()),
        "damaged.conllu": GOLD.replace("\t", " ", 3).encode(),
        "story.txt": "Имало едно време.\n".encode(),
        "recipe.toml": b"# my settings\n",
    }
    for file, content in precious.items():
        (output := tmp_path / file).write_bytes(content)
        with pytest.raises(treeling.InputError, match="--force"):
            writers[name](output)
        assert output.read_bytes() == content
    writers[name](output, force=True)
    assert output.read_bytes() != content
    writers[name](output)


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "summary"])
def test_the_same_run_needs_no_cache_to_know_its_output(writers, name, tmp_path, monkeypatch, text):
    monkeypatch.setenv("TREELING_CACHE", str(text))  # no folder
    writers[name](output := tmp_path / "out")
    first = output.read_bytes()
    writers[name](output)
    assert output.read_bytes() == first


def test_a_changed_input_replaces_an_untouched_output_only(text, tmp_path):
    romanize_file(text, output := tmp_path / "latin.txt")
    romanize_file(saved(text, "нов"), output)
    assert output.read_text() == "nov\n"
    with pytest.raises(treeling.InputError, match="--force"):
        romanize_file(text, saved(output, "nov, corrected"))


def test_the_commands_take_force(model, text, tmp_path):
    for arguments in (["parse", text, "-m", model], ["analyze", text], ["view", tiny.TRAIN]):
        output = saved(tmp_path / "batch.conllu", GOLD)
        assert_refused(run_cli(*arguments, "-o", output), "batch.conllu", "--force")
        assert run_cli(*arguments, "-o", output, "--force").returncode == 0


def test_a_picture_replaces_only_a_picture_of_ours(tmp_path):
    paper = saved(tmp_path / "figure.svg", "<svg/>")
    with pytest.raises(treeling.InputError, match="--force"):
        plot_differences({"a": 1}, paper)
    plot_differences({"a": 1}, paper, force=True)
    plot_differences({os.fsdecode(b"\xff"): 2}, paper)


def test_one_correction_protects_a_file_of_drafts(parser, text, tmp_path, monkeypatch):
    parser.parse_file(text, output := tmp_path / "batch.conllu")
    assert violations(output) == ""
    first, second = corpus.read(output)
    corpus.write([first, second.annotated(upos=["X"] * len(second))], output)
    monkeypatch.setattr(parser, "predict", lambda *_, **__: pytest.fail("it was not refused early"))
    with pytest.raises(treeling.InputError, match="has 1 sentence"):
        parser.parse_file(text, output)


def test_cells_given_to_keep_stay_protected(parser, text, tmp_path):
    half, output = saved(tmp_path / "half.conllu", with_cells(GOLD, without_heads)), tmp_path / "o"
    parser.parse_file(half, output, keep=True)
    parser.parse_file(saved(half, half.read_text("utf-8").replace("NOUN", "X")), output, keep=True)
    parser.parse_file(half, half, keep=True)
    assert violations(half) == ""
    for path in (half, output):
        assert all(map(is_draft, corpus.read(path)))
        with pytest.raises(treeling.InputError, match="would be lost"):
            parser.parse_file(text, path)


def test_other_given_cells_or_none_lose_nothing_through_a_pipe(model, tmp_path):
    half = with_cells(GOLD, without_heads)
    arguments = ["parse", "-", "-m", model, "--keep", "-o", saved(tmp_path / "half.conllu", half)]
    assert run_cli(*arguments, stdin=half).returncode == 0
    assert_refused(run_cli(*arguments, stdin="Иван спи."), "would be lost")


def test_standard_input_counts_as_an_input(parser, text, tmp_path, monkeypatch):
    with text.open() as stream:
        monkeypatch.setattr("sys.stdin", stream)
        with pytest.raises(treeling.InputError, match="is an input"):
            parser.parse_file("-", text, force=True)
    with (half := saved(tmp_path / "half", with_cells(GOLD, without_heads))).open() as stream:
        monkeypatch.setattr("sys.stdin", stream)
        parser.parse_file("-", half, keep=True)
    assert all(0 in sentence.heads for sentence in corpus.read(half))


def test_force_spares_read_only_files_and_models(parser, model, text, tmp_path):
    for path in shutil.copytree(model, tmp_path / "model").iterdir():
        with pytest.raises(treeling.InputError, match="part of a model"):
            parser.parse_file(text, path, force=True)
    (locked := saved(tmp_path / "locked", GOLD)).chmod(0o444)
    for write in (
        lambda: parser.parse_file(text, locked, force=True),
        lambda: corpus.write([], locked),
    ):
        with pytest.raises(treeling.InputError, match="read-only"):
            write()
    assert locked.read_text(encoding="utf-8") == GOLD


@pytest.mark.parametrize("is_in_place", [True, False])
def test_a_save_during_the_run_is_kept_and_so_is_the_result(
    is_in_place, parser, tmp_path, monkeypatch
):
    half, predict = saved(tmp_path / "half.conllu", with_cells(GOLD, without_heads)), parser.predict
    output = half if is_in_place else tmp_path / "new.conllu"

    def save_meanwhile(*arguments, **options):
        saved(output, GOLD)
        return predict(*arguments, **options)

    monkeypatch.setattr(parser, "predict", save_meanwhile)
    with pytest.raises(treeling.InputError, match="changed while"):
        parser.parse_file(half, output, keep=True)
    assert output.read_text(encoding="utf-8") == GOLD
    assert sum(map(is_draft, corpus.read(output.with_suffix(".conllu.new1")))) == GOLD.count("\n\n")
    assert not any("new1" in str(path) for path in treebank_files(tmp_path, "train"))


def test_drafts_beside_their_corrections_are_not_trained_on(parser, tmp_path):
    drafts = [*parser.annotate(corpus.read(tiny.TEST))]
    corpus.write(drafts, tmp_path / "batch1.1.conllu")
    first, second, *_ = corpus.read(tiny.TEST)
    only_tagged = second.annotated(heads=[None] * len(second), deprels=["_"] * len(second))
    corpus.write([first, only_tagged], tmp_path / "batch1.conllu")
    read = read_annotated(load_recipe(), tmp_path).sentences
    assert [*map(str, read)] == [*map(str, [*drafts[1:], first, only_tagged])]


def test_the_input_is_closed_before_it_is_replaced(parser, tmp_path, monkeypatch):
    path, opened, replace = saved(tmp_path / "own.conllu", GOLD), [], os.replace

    def recording(*arguments):
        opened.append(open(*arguments))  # noqa: PTH123, SIM115
        return opened[-1]

    def as_on_windows(*arguments):
        assert opened
        assert all(file.closed for file in opened)
        replace(*arguments)

    monkeypatch.setitem(treeling._util.files._UNPACKERS, ".conllu", recording)
    monkeypatch.setattr(os, "replace", as_on_windows)
    parser.parse_file(path, path, keep=True)
    romanize_file(path, path, misc=True)
    assert "Translit=" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["parse", "select", "augment", "translit", "analyze", "view"])
def test_names_need_not_be_utf8(command, model, tmp_path):
    source, output = (tmp_path / os.fsdecode(name) for name in (b"in\xff", b"out\xfe.html"))
    try:
        saved(source, GOLD if command == "view" else "Иван пие студен чай под масата.")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    options = ["-m", model] if command in ("parse", "select", "augment") else []
    result = run_cli(command, source, *options, "-o", output)
    assert result.returncode == 0, result.stderr
    assert output.read_text(encoding="utf-8")


def test_extra_columns_are_written_and_protected(parser, text, tmp_path):
    plus = saved(tmp_path / "plus", "# global.columns = ID FORM MY:NE\n1\tИван\tPERSON\n\n")
    for _ in range(2):
        parser.parse_file(plus, output := tmp_path / "out")
    parser.parse_file(plus, plus, keep=True)
    romanize_file(plus, plus, misc=True)
    for path in (plus, output):
        with pytest.raises(treeling.InputError, match="would be lost"):
            parser.parse_file(text, path)
        assert "Иван\tPERSON" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(("column", "cell"), [(9, "Gloss=Ivan"), (9, "SpaceAfter=No"), (8, "2:x")])
def test_an_edit_of_misc_or_deps_alone_protects_a_draft(parser, text, tmp_path, column, cell):
    parser.parse_file(text, output := tmp_path / "batch.conllu")
    rows = [line.split("\t") for line in output.read_text("utf-8").split("\n")]
    next(row for row in rows if row[0] == "1")[column] = cell
    saved(output, "\n".join("\t".join(row) for row in rows))
    assert all(map(is_draft, corpus.read(output)))
    with pytest.raises(treeling.InputError, match="has 1 sentence"):
        parser.parse_file(text, output)
    assert cell in output.read_text("utf-8")


def test_a_gloss_stays_protected_when_its_draft_is_parsed_and_romanised(parser, text, tmp_path):
    parser.parse_file(text, output := tmp_path / "batch.conllu")
    first, second = corpus.read(output)
    corpus.write([first.annotated(misc=["Gloss=it"] * len(first)), second], output)
    corpus.write(list(parser.annotate(corpus.read(output))), output)
    romanize_file(output, output, misc=True)
    with pytest.raises(treeling.InputError, match="has 1 sentence"):
        parser.parse_file(text, output)


def test_clearing_confidence_and_highlights_is_no_work_to_protect(parser, text, tmp_path):
    parser.parse_file(text, output := tmp_path / "batch.conllu", confidence=True)
    corpus.write([without_confidence(sentence) for sentence in corpus.read(output)], output)
    parser.parse_file(saved(text, "Котката пие."), output)
    assert [sentence.forms[0] for sentence in corpus.read(output)] == ["Котката"]


def test_an_added_comment_protects_a_draft(parser, text, tmp_path):
    parser.parse_file(text, output := tmp_path / "batch.conllu")
    saved(output, "# text_en = Ivan drinks tea.\n" + output.read_text("utf-8"))
    with pytest.raises(treeling.InputError, match="has 1 sentence"):
        parser.parse_file(text, output)


@pytest.mark.parametrize(
    "added",
    [{}, {"misc": ["Translit=Ivan"]}, {"comments": "# sent_id = 1\n# text_en = John\n"}],
)
def test_unannotated_words_are_protected_unless_the_result_has_them(parser, tmp_path, added):
    corpus.write([corpus.from_words(["Иван"], 1).annotated(**added)], words := tmp_path / "words")
    with pytest.raises(treeling.InputError, match="--force"):
        treeling.view.draw(tiny.TRAIN, words)
    parser.parse_file(shutil.copy(words, tmp_path / "copy"), words, keep=True)
    if added:
        with pytest.raises(treeling.InputError, match="--force"):
            treeling.view.draw(tiny.TRAIN, words)


@pytest.mark.parametrize("column", [8, 9])
def test_keep_spares_an_output_that_has_more_notes_than_its_input(parser, tmp_path, column):
    richer = with_cells(GOLD, lambda _, cells: cells.__setitem__(column, "0:x"))
    with pytest.raises(treeling.InputError, match="would be lost"):
        parser.parse_file(tiny.TEST, saved(tmp_path / "v2", richer), keep=True)
