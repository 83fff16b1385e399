import csv

import pytest

import treeling
from support import assert_refused, run_cli
from treeling import corpus
from treeling.lexicon import Lexicon


def conllu(name, words, *, has_tree=False, comments=""):
    rows = [f"{comments}# sent_id = {name}\n# text = {words}\n"]
    for at, form in enumerate(words.split()):
        tree = f"X\t_\t_\t{at}\t{'dep' if at else 'root'}" if has_tree else "_\t_\t_\t_\t_"
        rows.append(f"{at + 1}\t{form}\t_\t{tree}\t_\tGloss=of.{form}\n")
    return "".join(rows) + "\n"


def test_a_batch_has_ids_neighbours_and_glosses_but_no_finished_sentence(parser, tmp_path):
    source = tmp_path / "corpus.conllu"
    source.write_text(
        conllu("a", "ka lo", has_tree=True)
        + conllu("b", "mi nu", comments="# text_en = We go.\n")
        + conllu("c", "po ri", comments="# newdoc\n")
        + conllu("d", "su te", has_tree=True)
    )
    batch = {sentence.sent_id: sentence for sentence in treeling.select(source, parser)}
    assert batch.keys() == {"b", "c"}
    assert "# text_en = We go.\n" in batch["b"].comments and "Gloss=of.mi" in batch["b"].misc[0]
    shown = {k: [c for c in s.comments.split("\n") if "_text" in c] for k, s in batch.items()}
    assert shown == {"b": ["# previous_text = ka lo"], "c": ["# next_text = su te"]}
    (held_out := tmp_path / "test.txt").write_text("su te")
    assert "su te" not in "".join(map(str, treeling.select(source, parser, exclude=held_out)))
    corpus.write(batch.values(), tmp_path / "batch.conllu")
    merged = treeling.merge(source, tmp_path / "batch.conllu")
    assert not merged.problems and "".join(map(str, merged.sentences)) == source.read_text()

    corpus.write(parser.annotate(corpus.read(source)), tmp_path / "drafts.conllu")
    assert len(treeling.select(tmp_path / "drafts.conllu", parser)) == 4


@pytest.mark.parametrize("name", ["types.csv", "types.tsv"])
def test_a_table_of_types_comes_back_as_a_lexicon_and_is_not_replaced(model, tmp_path, name):
    source, table = tmp_path / "text.txt", tmp_path / name
    source.write_text(
        "".join(f"=ka Zomu . zomu 1a/2 {word}\n" for word in ("ba", "ce", "di", "fo"))
    )
    command = ("select", source, "--format", "words", "-m", model, "--types", 3, "-o", table)
    assert run_cli(*command).returncode == 0
    with table.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter="," if name == "types.csv" else "\t"))
    assert {row["form"]: row["count"] for row in rows} == {"Zomu": "8", "'=ka": "4", "'1a/2": "4"}
    assert not any(row["example"].startswith("=") for row in rows)
    lexicon = Lexicon.load(table)
    assert all(lexicon.lookup(form)[0].upos for form in ("=ka", "zomu", "1a/2"))
    assert run_cli(*command).returncode == 0
    table.write_bytes(table.read_bytes() + b"\n")
    assert_refused(run_cli(*command), "exists already", "--force")
    more = treeling.select_types(source, model, format="words", lexicon=table)
    assert sorted(word.form for word in more) == ["ba", "ce", "di", "fo"]
