import json
import subprocess
import sys

from support import assert_refused, run_cli
from treeling import corpus
from treeling.translit.collapse import count_words, find_collapse


def analyzed(*options, stdin):
    done = run_cli("analyze", "-", *options, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return done.stdout


def collapse(text, scheme):
    return find_collapse(count_words(corpus.from_text(text)), scheme)


def test_uyghur_collapses_as_in_the_papers_table():
    letters = collapse("ھ ح ع ن ڭ گ ك ب ا ش س", "ug").letters
    assert {latin: set(sources) for latin, sources in letters.items()} == {
        "h": set("ھحع"),
        "n": set("نڭ"),
        "g": set("ڭگ"),
        "k": set("عك"),
    }


def test_letters_that_an_apostrophe_keeps_apart_do_not_collapse():
    assert collapse("ن ڭ گ غ س ش ھ", "ug-uly").letters == {}


def test_colliding_words_and_shares_ignore_case():
    found = collapse("мел Мел мэл кал ал", "myv")
    assert found == ({"e": ["е", "э"]}, 60, {"mel": ["мел", "мэл"]}, 60)


def test_a_digraph_collapses_as_a_whole():
    found = collapse("оумъ умъ домъ", "cu")
    assert (found.letters, round(found.touched)) == ({"u": ["оу", "у"]}, 67)


def test_a_stray_foreign_letter_makes_nothing_collapse():
    assert collapse("кал " * 10 + "α", "myv").letters == {}


def test_the_report_picks_the_scheme_that_fits():
    report = json.loads(analyzed("--json", stdin="мел мэл ok кудо" + " ал" * 4))
    assert (report["words"], report["scheme"]["name"]) == (8, "myv")
    assert (report["scripts"], report["collapse"]["touched"]) == ({"Cyrillic": 90, "Latin": 10}, 25)
    assert "  mel\tмел мэл\n" in analyzed(stdin="мел мэл")


def test_pieces_are_counted_in_both_scripts(tmp_path):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "кал", "k", "##al", "mel"]
    (tmp_path / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    output = analyzed("--json", "--encoder", tmp_path, stdin="кал кал кал мел")
    assert json.loads(output)["pieces"] == {
        "original": {"per_word": 1, "unknown": 25},
        "romanized": {"per_word": 1.75, "unknown": 0},
    }


def test_an_empty_file_is_refused():
    assert_refused(run_cli("analyze", "-", stdin="\n"), "has no words")


def test_scores_are_split_by_collapsed_letters(tmp_path):
    gold = corpus.from_words(["мел", "мэл", "кал", "ал"], 1).annotated(heads=[0, 1, 1, 1])
    corpus.write([gold], tmp_path / "gold")
    corpus.write([gold.annotated(heads=[0, 3, 1, 1])], tmp_path / "system")
    arguments = ["evaluate", tmp_path / "gold", tmp_path / "system", "--by-collapse", "myv"]
    groups = json.loads(run_cli(*arguments, "--json").stdout)
    uas = {group: scores["UAS"] for group, scores in groups.items()}
    assert uas == {"all": 75, "collapsed": 50, "other": 100}
    assert run_cli(*arguments).stdout.count("\nUAS ") == 3


def test_nothing_heavy_is_imported():
    modules = "treeling.jobs.analyze, treeling.scoring, treeling.translit"
    code = f"import sys, {modules}; print({{'torch', 'numpy', 'conllu'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
