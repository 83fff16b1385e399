"""The search against a list of all analyses of three words."""

from itertools import product

import numpy as np

from official import sentence_of
from treeling import _core
from treeling.rules import Rules

TAGS, RELATIONS = ["NOUN", "AUX", "PUNCT"], ["obj", "aux", "conj", "punct"]
WORDS = np.arange(3)


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    return heads.count(0) == 1 and all(map(reaches_root, (1, 2, 3)))


def all_analyses():
    """[analysis, word, 3]: each word's head, relation and tag. The root's relation is 0."""
    trees = filter(is_tree, product(range(4), repeat=3))
    columns = product(trees, product(range(4), repeat=3), product(range(3), repeat=3))
    analyses = np.array([*columns]).transpose(0, 2, 1)
    return analyses[(analyses[..., 1] * (analyses[..., 0] == 0)).sum(1) == 0]


def is_valid(analysis):
    words = (f"w {TAGS[t]} {h} {RELATIONS[r] if h else 'root'}" for h, r, t in analysis)
    return not Rules().violations(sentence_of(*words))


def totals(analyses, arcs, relations, tags):
    head, relation, tag = analyses.transpose(2, 0, 1)
    of_relations = relations[WORDS, head - 1, relation] * (head > 0)
    return (arcs[WORDS + 1, head] + of_relations + tags[WORDS, tag]).sum(1)


def test_the_search_keeps_a_valid_best_analysis_and_mostly_finds_the_best_valid_one():
    analyses, generator = all_analyses(), np.random.default_rng(0)
    are_valid = np.array([*map(is_valid, analyses)])
    search, sentence = _core.rules.Search((), TAGS, RELATIONS), sentence_of("a", "b", "c")
    losses = []
    for _ in range(300):
        arcs, relations, tags = (
            generator.normal(0, 2, shape).astype(np.float32)
            for shape in ((4, 4), (3, 3, 4), (3, 3))
        )
        relations -= relations.max(2, keepdims=True)
        tags -= tags.max(1, keepdims=True)
        scores = totals(analyses, arcs, relations, tags)
        first, heads = np.ascontiguousarray(analyses[scores.argmax()]), np.tile(WORDS + 1, (3, 1))
        given = [(sentence, 0, 3, False)], ["_"] * 3, [False] * 3
        found = search.run(*given, first, arcs[None], heads, relations, tags)
        assert is_tree([*found[:, 0]])
        assert is_valid(found)
        if are_valid[scores.argmax()]:
            assert (found == first).all()
        else:
            losses.append(scores[are_valid].max() - totals(found[None], arcs, relations, tags)[0])
    assert len(losses) > 200
    assert np.mean(np.array(losses) < 1e-4) > 0.9
