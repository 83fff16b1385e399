"""The learner against expectation-maximisation over the list of all trees."""

from collections import Counter

import numpy as np
import pytest

from decode.oracles import all_trees, is_tree, random_projective_tree
from treeling import bigram, threads
from treeling.bigram import Example

SIDES = ("left", "right")


def events(words, heads):
    """What generating a tree draws, as (head, side, dependent); `None` is ROOT or the stop."""
    for dep, head in enumerate(heads, 1):
        yield words[head - 1] if head else None, SIDES[dep > head], words[dep - 1]
        yield from ((words[dep - 1], side, None) for side in SIDES)


class BruteForce:
    def __init__(self, examples, smoothing, leave_one_out):
        self.examples, self.smoothing, self.leave_one_out = examples, smoothing, leave_one_out
        self.tokens = Counter(word for example in examples for word in example.words)
        self.counts = [Counter(events(e.words, e.heads or [])) for e in examples]
        self.uniform = not any(self.counts)
        self.listed = None if self.uniform else set(sum(self.counts, Counter()))
        if not self.uniform and examples[0].arc_weights is not None:
            self.listed = None  # the tests' weights make every pair plausible

    def probabilities(self, without=None):
        counts = sum((own for i, own in enumerate(self.counts) if i != without), Counter())
        totals = Counter()
        for (head, side, _), count in counts.items():
            totals[head, side] += count

        def probability(head, side, dep):
            if self.uniform:
                return 1 / (len(self.tokens) + (head is not None))
            unigram = (self.tokens[dep] + 1) / (self.tokens.total() + len(self.tokens) + 1)
            backoff = unigram if head is None else 2 / 3 if dep is None else unigram / 3
            smoothed = counts[head, side, dep] + self.smoothing * backoff
            return smoothed / (totals[head, side] + self.smoothing)

        return probability

    def tree_probabilities(self, index):
        words, _, weights, _ = self.examples[index]
        probability = self.probabilities(index if self.leave_one_out else None)
        return {
            tuple(heads): np.prod([probability(*event) for event in events(words, heads)])
            * (1 if weights is None else weights[np.arange(1, len(words) + 1), heads].prod())
            for heads in all_trees(len(words), True, True).tolist()
        }

    def step(self):
        counts, log_likelihood = [], 0
        for index, example in enumerate(self.examples):
            trees, own = self.tree_probabilities(index), Counter()
            total = sum(trees.values())
            for heads, probability in trees.items():
                for event in events(example.words, heads):
                    if self.listed is None or event in self.listed:
                        own[event] += probability / total
            counts.append(own)
            log_likelihood += np.log(total)
        self.counts, self.uniform = counts, False
        return log_likelihood


def random_examples(count, longest, vocabulary, trees=True, weights=False):
    rng = np.random.default_rng(0)
    return [
        Example(
            [f"w{word}" for word in rng.integers(vocabulary, size=words)],
            random_projective_tree(rng, words).tolist() if trees else None,
            rng.integers(1, 9, (words + 1, words + 1)) / 8 if weights else None,
        )
        for words in rng.integers(1, longest + 1, count)
    ]


@pytest.mark.parametrize("trees", [True, False])
@pytest.mark.parametrize("weights", [True, False])
@pytest.mark.parametrize(("smoothing", "leave_one_out"), [(0, False), (0.5, False), (0.5, True)])
def test_it_matches_brute_force(trees, weights, smoothing, leave_one_out):
    examples = random_examples(9, 5, 4, trees, weights)
    oracle = BruteForce(examples, smoothing, leave_one_out)
    fit = bigram.fit(examples, iterations=3, smoothing=smoothing, leave_one_out=leave_one_out)
    tolerance = 1e-6 if leave_one_out else 1e-11  # own counts are kept in float32
    assert fit.log_likelihoods == pytest.approx([oracle.step() for _ in range(3)], rel=tolerance)

    probability, words = oracle.probabilities(), list(oracle.tokens)
    draws = [(None, "right", dep) for dep in words]
    draws += [(head, side, dep) for head in words for side in SIDES for dep in [*words, None]]
    for head, side, dep in draws:
        expected = pytest.approx(probability(head, side, dep), rel=tolerance)
        assert fit.table.probability(head, dep, side) == expected
    for index, heads in enumerate(fit.trees()):
        candidates = oracle.tree_probabilities(index)
        assert candidates[tuple(heads)] == pytest.approx(max(candidates.values()), rel=1e-5, abs=0)


@pytest.mark.parametrize("trees", [True, False])
def test_unsmoothed_iterations_never_lower_the_likelihood(trees):
    fit = bigram.fit(random_examples(200, 40, 30, trees), iterations=40, smoothing=0)
    assert np.diff(fit.log_likelihoods).min() > 0


def planted_corpus(count):
    """Verbs take a noun on each side, and nouns an adjective; each word has its own favourites."""
    rng = np.random.default_rng(0)

    def dependent(kind, head_number):
        return f"{kind}{(2 * head_number + rng.integers(2)) % 12}"

    for verb in rng.integers(12, size=count):
        arcs = [(f"verb{verb}", None)]
        for kind in ("subject", "object"):
            if rng.random() < 0.7:
                noun = dependent(kind, verb)
                phrase = [(noun, f"verb{verb}")]
                if rng.random() < 0.5:
                    phrase.insert(0, (dependent(f"{kind}-adjective", int(noun[len(kind) :])), noun))
                arcs = phrase + arcs if kind == "subject" else arcs + phrase
        words = [word for word, _ in arcs]
        yield Example(words, [words.index(head) + 1 if head else 0 for _, head in arcs])


def accuracy(trees, examples):
    return np.mean(np.concatenate(trees) == np.concatenate([e.heads for e in examples]))


def test_a_planted_grammar_is_recovered_from_noisy_trees():
    rng, gold = np.random.default_rng(1), list(planted_corpus(2000))
    noisy = [
        e.heads if rng.random() < 0.4 else random_projective_tree(rng, len(e.words)) for e in gold
    ]
    assert accuracy(noisy, gold) < 0.7
    fit = bigram.fit(Example(e.words, heads) for e, heads in zip(gold, noisy, strict=True))
    assert accuracy(fit.trees(), gold) == 1


def test_a_planted_grammar_is_recovered_without_trees():
    gold = list(planted_corpus(2000))
    assert accuracy(bigram.fit([e.words for e in gold], iterations=40).trees(), gold) > 0.99


@pytest.mark.parametrize("leave_one_out", [True, False])
def test_results_do_not_depend_on_the_threads(leave_one_out):
    examples, results = random_examples(2500, 40, 300), []
    for count in (1, 3):
        threads.set_count(count)
        fit = bigram.fit(examples, iterations=2, leave_one_out=leave_one_out)
        results.append((fit.log_likelihoods, fit.trees()))
    threads.set_count(None)
    assert results[0] == results[1]


def test_every_sentence_gets_a_tree():
    crossing = Example(list("abcd"), [3, 4, 0, 3])
    weightless = Example(list("abc"), arc_weights=np.zeros((4, 4)))
    sentences = [crossing, weightless, ["never", "seen"] * 150]
    trees = (
        bigram.fit([crossing]).table.parse(sentences) + bigram.fit(sentences, iterations=2).trees()
    )
    assert all(is_tree(heads, True, True) for heads in trees)
    assert bigram.fit([[], ["a"], []]).trees() == [[], [0], []]
    with pytest.raises(ValueError, match=r"sentence 1: .* smoothing above 0"):
        bigram.fit([Example(["e"], [0]), crossing], smoothing=0)


def test_case_is_folded():
    table = bigram.fit([Example(["Ёж", "СПИТ"], [2, 0])], smoothing=0).table
    assert table.probability("спит", "ёж", "left") == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("two words", "list of words"),
        ([1, 2], "str"),
        (["a"] * 4001, "more than the limit of 4000"),
        (Example(["a", "b"], [0]), "1 heads were given for 2 words"),
        (Example(["a", "b"], [0, 2]), "word 2 cannot have the head 2"),
        (Example(["a", "b"], [0, 3]), "word 2 cannot have the head 3"),
        (Example(["a", "b"], [-1, 0]), "word 1 cannot have the head -1"),
        (Example(["a"], arc_weights=np.ones((1, 1))), r"shape \[2, 2\]"),
        (Example(["a"], arc_weights=np.full((2, 2), -0.5)), "not their logs"),
        (Example(["a"], arc_weights=np.full((2, 2), np.nan)), "not finite"),
    ],
)
def test_a_bad_sentence_is_named(sentence, message):
    with pytest.raises(ValueError, match=f"sentence 1: .*{message}"):
        bigram.fit([["fine"], sentence])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no words"),
        ({"iterations": -1}, "iterations"),
        ({"smoothing": float("nan")}, "smoothing"),
        ({"smoothing": 0, "leave_one_out": True}, "above 0"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        bigram.fit([], **options)
