import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny
import treeling
from support import assert_refused, run_cli, violations, with_cells
from treeling import corpus
from treeling.corpus.drafts import is_draft, without_draft_mark
from treeling.model.decoding import CROSSING_PENALTY, constrain_arcs
from treeling.model.examples import IGNORE_INDEX

SENTENCES = list(corpus.read(tiny.TEST))


def rows(sentence):
    return [line.split("\t") for line in str(sentence).split("\n") if line[:1].isdigit()]


@st.composite
def partly_annotated(draw):
    """A random tree, odd labels and an enhanced graph, of which random cells are blank."""
    forms = draw(st.sampled_from(SENTENCES)).forms
    order = draw(st.permutations(range(1, len(forms) + 1)))
    heads = {word: draw(st.sampled_from(order[:at] or [0])) for at, word in enumerate(order)}
    lines = ["# a note", "1-2\tboth" + "\t_" * 7 + "\tNote=x"]
    for word, form in enumerate(forms, 1):
        relation = draw(st.sampled_from(["obj", "my:own"])) if heads[word] else "root"
        tag = draw(st.sampled_from(["NOUN", "Unheard"]))
        cells = [
            draw(st.sampled_from(["lemma", "\u00a0"])),
            tag,
            "x",
            "B=b|A=a",
            str(heads[word]),
            relation,
            "1:conj",
            "Gloss=g",
        ]
        lines.append(
            "\t".join([str(word), form, *(draw(st.sampled_from([c, "_"])) for c in cells)])
        )
    return corpus.Sentence("\n".join(lines))


@settings(max_examples=60)
@given(sentences=st.lists(partly_annotated(), min_size=1, max_size=3))
def test_no_given_cell_changes_and_the_rest_makes_a_tree(parser, sentences):
    for before, after in zip(sentences, parser.annotate(sentences, keep=True), strict=True):
        for old, new in zip(rows(before), rows(after), strict=True):
            assert all(cell in ("_", kept) for cell, kept in zip(old, new, strict=True))
        assert without_draft_mark(after).comments == before.comments
        assert is_draft(after) == ([r[:8] for r in rows(after)] != [r[:8] for r in rows(before)])
        assert not after.arc_problems()
        assert None not in after.heads
        assert "_" not in after.upos + after.deprels


def test_a_finished_treebank_comes_back_as_it_is(model):
    result = run_cli("parse", tiny.TEST, "--model", model, "--keep", "--confidence")
    assert result.stdout == tiny.TEST.read_text(encoding="utf-8")


def test_only_conllu_may_be_its_own_output(parser, tmp_path):
    path = tmp_path / "draft"
    path.write_text("Иван спи.", encoding="utf-8")
    with pytest.raises(treeling.InputError, match="is an input"):
        parser.parse_file(path, path, keep=True)
    corpus.write([corpus.from_words(["Иван", "спи"], 1)], path)
    parser.parse_file(path, path, keep=True)
    assert 0 in next(corpus.read(path)).heads


def test_half_the_arcs_help_with_the_rest(train, tmp_path):
    parser, gold = train(settings={"training.steps": 2}), list(corpus.read(tiny.TRAIN))
    halves = [
        corpus.from_words(s.forms, n).annotated(
            heads=[h if at % 2 else None for at, h in enumerate(s.heads)]
        )
        for n, s in enumerate(gold)
    ]

    def right_of_the_rest(**options):
        pairs = zip(gold, parser.annotate(halves, **options), strict=True)
        return sum(
            a == b for g, p in pairs for a, b in zip(g.heads[::2], p.heads[::2], strict=True)
        )

    assert right_of_the_rest(keep=True) > right_of_the_rest()
    corpus.write(parser.annotate(halves, keep=True, confidence=True), tmp_path / "out.conllu")
    assert violations(tmp_path / "out.conllu") == ""


@pytest.mark.parametrize(
    ("heads", "relations", "phrase"),
    [
        ("2 3 1 _", "_ _ _ _", "1 → 2 → 3 → 1"),
        ("_ 2 _ _", "_ _ _ _", "2 → 2"),
        ("0 _ 0 _", "_ _ _ _", "words 1 and 3 are both roots"),
        ("0 _ _ _", "_ _ _ root", "words 1 and 4 are both roots"),
        ("2 _ _ _", "root _ _ _", "HEAD is 2 but DEPREL is 'root'"),
        ("9 _ _ _", "_ _ _ _", "HEAD '9'"),
        ("2 _ _ _", "_ obj obj obj", "no word can be the root"),
    ],
)
def test_contradictory_arcs_are_named(model, tmp_path, heads, relations, phrase):
    def fill(_, cells):
        cells[6:8] = (column.split()[int(cells[0]) - 1] for column in (heads, relations))

    text = with_cells(str(corpus.from_words(list("abcd"), "mine")), fill)
    result = run_cli("parse", "-", "--model", model, "--keep", stdin=text)
    assert_refused(result, "standard input, line", "mine", phrase)


def test_a_sentence_parsed_in_parts_cannot_keep_arcs(parser, monkeypatch):
    sentence = corpus.from_words(["a"] * (corpus.MAX_WORDS + 1), 1)
    with pytest.raises(treeling.InputError, match="Split it"):
        next(
            parser.annotate([sentence.annotated(heads=[0] + [None] * corpus.MAX_WORDS)], keep=True)
        )
    monkeypatch.setattr(corpus, "MAX_WORDS", 3)
    [parsed] = parser.annotate(
        [corpus.from_words(["a", "b", "c", "d", "e"], 1)], keep=True, confidence=True
    )
    assert parsed.heads.count(0) == 1


@given(st.lists(st.sampled_from([IGNORE_INDEX, *range(7)]), min_size=6, max_size=6))
def test_exactly_the_crossing_arcs_are_penalised(heads):
    scores = constrain_arcs(torch.zeros(1, 7, 7), torch.tensor([[IGNORE_INDEX, *heads]]))[0]
    given_arcs = [sorted(arc) for arc in enumerate(heads, 1) if arc[1] != IGNORE_INDEX]
    for word, head in itertools.permutations(range(7), 2):
        a, b = sorted((word, head))
        crosses = any(a < c < b < d or c < a < d < b for c, d in given_arcs)
        if word and heads[word - 1] == IGNORE_INDEX:
            assert scores[word, head] == -CROSSING_PENALTY * crosses


def test_constraints_do_not_outlive_their_parse(parser):
    examples = parser.examples(SENTENCES)
    free = [str(result.sentence) for result in parser.predict(SENTENCES, examples)]
    kept = [str(result.sentence) for result in parser.predict(SENTENCES, examples, keep=True)]
    assert kept != free
    assert [str(result.sentence) for result in parser.predict(SENTENCES, examples)] == free


def test_a_given_tag_changes_the_scores_of_arcs(parser):
    blank = corpus.from_words(SENTENCES[0].forms, 1)
    nouns, verbs = (blank.annotated(upos=[tag] * len(blank)) for tag in ("NOUN", "VERB"))
    as_nouns, as_verbs = parser.predict([nouns, verbs], keep=True, with_arcs=True)
    assert abs(as_nouns.arcs - as_verbs.arcs).max() > 1e-4
