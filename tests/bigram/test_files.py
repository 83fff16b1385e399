"""The table's file, and the two commands."""

import json
import re
import signal
import subprocess
import sys

import numpy as np
import pytest

from support import assert_refused, run_cli
from treeling import bigram, corpus
from treeling.errors import ModelError


def unmarked(text):
    return re.sub("# draft = .*\n", "", text)


def conllu(*rows):
    """A sentence from rows of FORM, HEAD, DEPREL and DEPS."""
    lines = [
        "\t".join([str(index), form, "_", "X", "_", "_", *arc, "_"])
        for index, (form, *arc) in enumerate(map(str.split, rows), 1)
    ]
    return "# sent_id = 1\n" + "\n".join(lines) + "\n\n"


PARSED = conllu("dogs 2 nsubj _", "chase 0 root _", "cats 2 obj _") * 3


@pytest.fixture
def table(tmp_path):
    bigram.fit(corpus.from_text(PARSED, "conllu")).table.save(tmp_path / "table")
    return tmp_path / "table"


def test_a_loaded_table_is_the_saved_one(tmp_path):
    sentences = [["a", "b\n", "ц"], ["ц", "a"], ["b\n", "a", "a", "ц"]]
    saved = bigram.fit(sentences, smoothing=0.3).table
    saved.save(tmp_path / "table")
    loaded = bigram.Table.load(tmp_path / "table")
    assert loaded.parse(sentences) == saved.parse(sentences)
    for head, dependent in [("a", "ц"), (None, "b\n"), ("ц", None), ("new", "new")]:
        assert loaded.probability(head, dependent) == saved.probability(head, dependent)


def test_damage_is_refused_or_harmless(table):
    original, expected = table.read_bytes(), bigram.Table.load(table).probability("chase", "cats")
    refused = 0
    for at in range(0, len(original), 7):
        for damaged in (
            original[:at],
            original[:at] + bytes([original[at] ^ 1]) + original[at + 1 :],
        ):
            table.write_bytes(damaged)
            try:
                assert bigram.Table.load(table).probability("chase", "cats") == expected
            except ModelError:
                refused += 1
    assert refused > len(original) / 7


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        (
            "header",
            lambda old: np.array(
                bytearray(json.dumps(json.loads(bytes(old)) | {"version": 2}), "utf-8")
            ),
            "version 2",
        ),
        ("pairs", lambda old: old + 100, "damaged"),
        ("pairs", lambda old: old * 0, "damaged"),
        ("counts", lambda old: -old, "damaged"),
        ("counts", lambda old: old.astype(object), "damaged"),
        ("tokens", lambda old: old[1:], "damaged"),
    ],
)
def test_an_archive_with_wrong_content_is_refused(table, member, change, message):
    with np.load(table) as archive:
        members = dict(archive)
    with table.open("wb") as file:
        np.savez(file, **members | {member: change(members[member])})
    with pytest.raises(ModelError, match=message):
        bigram.Table.load(table)


def test_fit_then_parse_replaces_the_tree_and_repairs_its_relations(tmp_path):
    fitted = run_cli("bigram", "fit", "-", "-o", tmp_path / "table", stdin=PARSED)
    assert fitted.stderr.count("log-likelihood") == 10
    wrong = conllu("Dogs 0 root 0:root", "chase 1 acl 1:acl", "cats 1 obj 1:obj")
    parsed = run_cli("bigram", "parse", "-", "--table", tmp_path / "table", stdin=wrong)
    assert unmarked(parsed.stdout) == conllu(
        "Dogs 2 dep 2:dep", "chase 0 root 0:root", "cats 2 obj 2:obj"
    )


def test_text_can_be_learned_from_and_parsed(tmp_path):
    (text := tmp_path / "text").write_text("dogs bark\nbark\nbark loudly\n")
    bigram.fit_files([text], tmp_path / "table", format="lines")
    bigram.parse_file(bigram.Table.load(tmp_path / "table"), text, tmp_path / "out", format="lines")
    sentences = corpus.read_treebanks([tmp_path / "out"])
    assert [s.deprels for s in sentences] == [["dep", "root"], ["root"], ["root", "dep"]]


def test_only_a_table_that_an_earlier_run_wrote_there_is_replaced_without_force(table):
    for options in (["--force", "--iterations", 1], []):
        assert run_cli("bigram", "fit", "-", "-o", table, *options, stdin=PARSED).returncode == 0
    before, table = table.read_bytes(), table.rename(table.with_name("moved"))
    assert_refused(run_cli("bigram", "fit", "-", "-o", table, stdin=PARSED), "--force")
    assert table.read_bytes() == before
    run_cli("bigram", "fit", "-", "-o", table, "--force", "--uniform", stdin=PARSED)
    assert len(bigram.Table.load(table)) == 9


def test_bad_input_is_refused_with_its_place(tmp_path):
    (looped := tmp_path / "looped.conllu").write_text(PARSED + conllu("a 1 dep _"))
    result = run_cli("bigram", "fit", looped, "-o", tmp_path / "table")
    assert_refused(result, "looped.conllu, line 16", "word 1 cannot have the head 1")
    assert_refused(
        run_cli("bigram", "fit", "-", "-o", tmp_path / "table", stdin=""), "no sentences"
    )
    assert not (tmp_path / "table").exists()
    assert_refused(run_cli("bigram", "parse", looped, "--table", looped), "not a bigram table")


def test_a_sentence_without_a_tree_is_named_by_its_line(tmp_path, monkeypatch):
    crossing = conllu("a 3 dep _", "b 4 dep _", "c 0 root _", "d 3 dep _")
    (source := tmp_path / "in.conllu").write_text(PARSED + crossing)
    message = r"in\.conllu, line 16: every projective tree"
    with pytest.raises(ValueError, match=message):
        bigram.fit_files([source], tmp_path / "table", smoothing=0)
    table = bigram.fit(corpus.from_text(PARSED, "conllu"), smoothing=0).table
    monkeypatch.setattr("treeling.bigram.treebanks.SENTENCES_AT_ONCE", 2)
    with pytest.raises(ValueError, match=message):
        bigram.parse_file(table, source, None)


@pytest.mark.parametrize("command", ["fit", "parse"])
def test_ranges_of_one_word_need_lenient(command, table):
    ranged = PARSED.replace("1\tdogs", "1-1\tdogs" + "\t_" * 8 + "\n1\tdogs")
    options = ["-o", table, "--force"] if command == "fit" else ["--table", table]
    assert_refused(run_cli("bigram", command, "-", *options, stdin=ranged), "--lenient")
    assert run_cli("bigram", command, "-", *options, "--lenient", stdin=ranged).returncode == 0


def test_faulty_trees_are_used_with_a_warning(tmp_path, caplog):
    (faulty := tmp_path / "faulty.conllu").write_text(conllu("a 0 root _", "b 0 root _"))
    bigram.fit_files([faulty], tmp_path / "table")
    assert "1 sentence(s) with faulty annotation" in caplog.text


def test_the_commands_do_not_import_torch(table):
    result = run_cli(
        "bigram", "parse", "-", "--table", table, stdin=PARSED, PYTHONPROFILEIMPORTTIME="1"
    )
    assert unmarked(result.stdout) == PARSED
    assert "treeling.bigram" in result.stderr
    assert "torch" not in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_fitting_and_leaves_no_table(tmp_path):
    (text := tmp_path / "text").write_text("a b c d " * 100)
    command = [sys.executable, "-m", "treeling", "bigram", "fit", text, "-o", tmp_path / "table"]
    with subprocess.Popen(
        [*command, "--iterations", "1000000"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert "iteration 1/" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode != 0
    assert list(tmp_path.iterdir()) == [text]
