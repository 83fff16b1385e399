import json
import random

import pytest

import treeling
from support import EXAMPLES, benchmark_data, run_cli
from treeling import corpus

GOLD = list(corpus.read(EXAMPLES / "train.conllu"))


def swapped(sentence, old, new):
    return sentence.annotated(deprels=[new if each == old else each for each in sentence.deprels])


def test_relations_and_confusions(tmp_path):
    corpus.write((swapped(sentence, "obj", "obl:x") for sentence in GOLD), tmp_path / "out.conllu")
    arguments = ["evaluate", EXAMPLES / "train.conllu", tmp_path / "out.conllu", "--details"]
    found = json.loads(run_cli(*arguments, "--json").stdout)
    objects, obliques = (sum(s.deprels.count(name) for s in GOLD) for name in ("obj", "obl"))
    assert found["confusions"] == {
        "UPOS": [],
        "DEPREL": [{"gold": "obj", "system": "obl", "words": objects}],
    }
    assert found["relations"]["obj"]["recall"] == 0
    assert found["relations"]["obl"]["precision"] == pytest.approx(
        100 * obliques / (obliques + objects)
    )
    assert found["intervals"]["UAS"] == [100, 100]
    assert found["intervals"]["LAS"][0] < found["LAS"] < found["intervals"]["LAS"][1]
    assert "95% confidence intervals" in run_cli(*arguments).stdout


def test_the_interval_is_the_binomial_one_where_words_are_independent():
    generator = random.Random(0)
    gold = [corpus.from_words(["a"], n).annotated(upos=["X"], heads=[0]) for n in range(2500)]
    system = [sentence.annotated(upos=[generator.choice(["X", "SYM"])]) for sentence in gold]
    low, high = treeling.break_down(gold, system).intervals["UPOS"]
    assert high - low == pytest.approx(2 * 1.96 * 50 / 2500**0.5, rel=0.1)


def test_blank_gold_is_left_out():
    gold = [sentence.annotated(heads=[None] * len(sentence)) for sentence in GOLD]
    found = treeling.break_down(gold, GOLD, partial=True)
    assert (list(found.intervals), found.relations) == (["UPOS"], {})


def test_the_relations_add_up_to_las_under_another_tokenisation():
    folder = benchmark_data() / "format" / "eval"
    found = treeling.break_down(folder / "cs_pud-gold.conllu", next(folder.glob("*udpipe*")))
    totals = [
        sum(counts) for counts in zip(*(s[:3] for s in found.relations.values()), strict=True)
    ]
    assert totals == list(found.scores["LAS"][:3])
    assert sum(found.intervals["LAS"]) / 2 == pytest.approx(found.scores["LAS"].f1, abs=0.1)
