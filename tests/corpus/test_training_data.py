import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import benchmark_data
from treeling import corpus
from treeling.errors import InputError


def sentence(sent_id="s", **changes):
    columns = {"upos": ["X"] * 3, "heads": [0, 1, 1], "deprels": ["root", "dep", "dep"]}
    return corpus.from_words(["a", "b", "c"], sent_id).annotated(**columns | changes)


def test_every_problem_of_every_file_is_listed_at_once(saved, tmp_path):
    first = [
        sentence("cycle", heads=[0, 3, 2]),
        str(sentence("short")).replace("\tdep", "", 1),
        sentence("roots", heads=[0, 0, 1], deprels=["root", "root", "dep"]),
        str(sentence("far")).replace("1\tdep", "7\tdep", 1),
    ]
    second = sentence("labels", upos=["X", "X", "noun"], deprels=["dep", "Obj", "dep"])
    paths = [saved("".join(map(str, first)), "one"), saved(str(second), "two"), saved("", "empty")]
    with pytest.raises(InputError) as refusal:
        corpus.read_treebanks([*paths, tmp_path / "absent"])
    expected = [
        "9 problems",
        "one, line 4 (sentence cycle): the heads form a cycle",
        "one, line 10 (sentence short): expected 10 columns",
        "one, line 16 (sentence roots): words 1 and 2 are both roots",
        "one, line 22 (sentence far): HEAD '7'",
        "two, line 3 (sentence labels): HEAD is 0 but DEPREL is 'dep'",
        "two, line 4 (sentence labels): DEPREL 'Obj'",
        "two, line 5 (sentence labels): UPOS 'noun'",
        "empty: has no sentences",
        "absent: cannot be read",
        "Write DEPREL in lower case",
        "Write UPOS in capitals",
        "add --labels own",
    ]
    for phrase, line in zip(expected, str(refusal.value).split("\n"), strict=True):
        assert phrase in line


def refusal_of(paths):
    with pytest.raises(InputError) as refusal:
        corpus.read_treebanks_by_file(paths)
    return str(refusal.value)


def test_problems_of_a_kind_are_grouped_and_counted_over_all_files(saved):
    labels = [["root", "subj", "comp:obj"], ["root", "subj", "dep"]]
    paths = [
        saved("".join(str(sentence(f"s{n}", deprels=own)) for n in range(size)), name)
        for name, size, own in zip(("train", "dev"), (400, 2), labels, strict=True)
    ]
    lines = refusal_of(paths).split("\n")
    assert len(lines) == 8
    assert lines[0] == "the data has 802 problems:"
    assert f"800 in {paths[0]}: line 4 (sentence s0), line 5 (sentence s0), line 10" in lines[3]
    assert lines[4].endswith(f"2 in {paths[1]}: line 4 (sentence s0), line 10 (sentence s1)")
    assert "'subj' (402), 'comp:obj' (400)" in lines[5]


CAUSES = {
    "of SUD": [{"deprels": ["root", "mod", "udep"]}, {"deprels": ["root", "dep", "conj@emb"]}],
    "UD v1": [{"deprels": ["root", "dobj", "dep"]}, {"upos": ["X", "CONJ", "X"]}],
    "in lower case. Write UPOS": [{"upos": ["X", "noun", "Verb"]}],
    "Write DEPREL in lower case": [{"deprels": ["root", "NSUBJ", "dep"]}],
    None: [{"upos": ["X", "NN", "X"], "deprels": ["root", "Atr", "dep"]}],
}


@pytest.mark.parametrize(("cause", "labels"), [(c, each) for c in CAUSES for each in CAUSES[c]])
def test_the_likely_cause_is_named_once_and_no_other(cause, labels, saved):
    message = refusal_of([saved(str(sentence(**labels)) * 3)])
    counts = {name: message.count(name) for name in CAUSES if name}
    assert counts == {name: int(name == cause) for name in counts}


@pytest.mark.parametrize("row", ["ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC", "id form"])
def test_a_header_row_is_named(row, saved):
    path = saved(row.replace(" ", "\t") + f"\n{sentence()}")
    assert "line 1: the line looks like a header row" in refusal_of([path])


def test_blank_cells_partial_trees_and_unsorted_features_are_legal(saved, treebank):
    partial = sentence(heads=[None, 1, None], deprels=["_", "_", "obj"], upos=["_", "X", "_"])
    unsorted = sentence(feats=["Number=Sing|Case=Nom,Acc", "_", "_"])
    assert len(corpus.read_treebanks([saved(f"{partial}{unsorted}{treebank}")])) == 4


def test_a_text_that_differs_from_the_forms_is_legal(saved, treebank):
    assert len(corpus.read_treebanks([saved(treebank.replace("= Мон", "= Тон"))])) == 2


@pytest.mark.parametrize("space", "\u00a0\u3000")
def test_a_form_of_white_space_is_refused(space, saved):
    with pytest.raises(InputError, match=r"line 4 \(sentence s\): FORM is empty"):
        corpus.read_treebanks([saved(str(sentence()).replace("\tb\t", f"\t{space}\t"))])


def test_a_sentence_past_the_limit_is_refused(saved):
    assert corpus.read_treebanks([saved(str(corpus.from_words(["w"] * corpus.MAX_WORDS, 1)))])
    with pytest.raises(InputError, match="2001 words and the limit is 2000"):
        corpus.read_treebanks([saved(str(corpus.from_words(["w"] * 2001, 1)))])


@given(heads=st.lists(st.integers(0, 3), min_size=3, max_size=3))
def test_trees_are_judged_as_the_validator_judges_them(heads, violations):
    tree = sentence(heads=heads, deprels=["dep" if head else "root" for head in heads])
    assert bool(tree.training_problems()) == bool(violations([tree]))


LABELS = {
    "upos": ["NOUN", "CONJ", "Noun"],
    "xpos": ["N-sg", "N sg"],
    "lemmas": ["a b", "a  b", "a\u00a0"],
    "deprels": ["nmod:poss", "nmod:", "nmod:a:b", "nmod:Poss", "nmod:в", "dobj"],
    "feats": [
        *["Case=Acc,Nom|Number[psor]=3", "Case", "case=Nom", "Case=nom", "Case=", "3=A", "A[]=B"],
        *["Case=Nom|", "Case=Acc|Case=Nom", "Case=Nom,Nom", "A[X]=B", "A=B=C", "A=B C", "[a]=B"],
    ],
}


@pytest.mark.parametrize(("name", "label"), [(n, label) for n in LABELS for label in LABELS[n]])
def test_labels_are_judged_as_the_validator_judges_them(name, label, violations):
    labelled = sentence(**{name: [*getattr(sentence(), name)[:2], label]})
    assert bool(labelled.training_problems()) == bool(violations([labelled]))


@pytest.mark.parametrize("folder", ["splits", "scriptmix", "udify", "sources"])
def test_real_treebanks_are_accepted(folder):
    assert len(corpus.read_treebanks((benchmark_data() / folder).rglob("*.conllu"))) > 1000
