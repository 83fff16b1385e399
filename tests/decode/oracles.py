"""Slow, plain definitions to compare the decoders with."""

import functools
import itertools

import numpy as np


def is_tree(heads, projective, single_root):
    """`heads` is of words 1..n, with ROOT as 0."""
    ancestors = []
    for word in range(1, len(heads) + 1):
        chain = [word]
        while chain[-1] > 0 and len(chain) <= len(heads):
            chain.append(heads[chain[-1] - 1])
        if chain[-1] != 0:
            return False
        ancestors.append(set(chain))
    if single_root and list(heads).count(0) != 1:
        return False
    return not projective or all(
        head in ancestors[between - 1]
        for word, head in enumerate(heads, 1)
        for between in range(min(word, head) + 1, max(word, head))
    )


@functools.cache
def all_trees(words, projective, single_root):
    """Heads `[tree, word]`."""
    if projective or single_root:
        candidates = all_trees(words, False, False).tolist()
    else:
        candidates = itertools.product(range(words + 1), repeat=words)
    return np.array([heads for heads in candidates if is_tree(heads, projective, single_root)])


def tree_scores(scores, heads):
    """The score of each tree in `heads`, `[..., word]`."""
    return scores.astype(np.float64)[np.arange(1, len(scores)), heads].sum(-1)


def enumerated_posterior(scores, projective, single_root):
    """Marginals and the log-partition; `None` if there is no tree."""
    trees = all_trees(len(scores) - 1, projective, single_root)
    totals = tree_scores(scores, trees)
    if totals.max() == -np.inf:
        return None
    weights = np.exp(totals - totals.max())
    marginals = np.zeros(scores.shape)
    for word, heads in enumerate(trees.T, 1):
        marginals[word] = np.bincount(heads, weights, len(scores)) / weights.sum()
    return marginals, totals.max() + np.log(weights.sum())


def random_projective_tree(rng, words):
    """Heads of words 1..n, with one root."""
    heads = np.zeros(words, np.int64)
    spans = [(1, words, 0)]
    while spans:
        first, last, head = spans.pop()
        if first <= last:
            word = rng.integers(first, last + 1)
            heads[word - 1] = head
            spans += [(first, word - 1, word), (word + 1, last, word)]
    return heads


def enumerated_log_probs(scores, projective, single_root):
    """The log-probability of each of `all_trees`, from a tensor; `None` if there is no tree."""
    trees = all_trees(len(scores) - 1, projective, single_root)
    totals = scores[np.arange(1, len(scores)), trees].sum(-1)
    return None if totals.max() == -np.inf else totals.log_softmax(0)


def chi_square_deviation(counts, probabilities):
    """Pearson's statistic as a standard normal deviate, with rare outcomes pooled."""
    expected = probabilities * counts.sum()
    rare = expected < 10
    expected = np.append(expected[~rare], max(expected[rare].sum(), 10))
    pooled = counts[rare].sum() + expected[-1] - probabilities[rare].sum() * counts.sum()
    statistic = ((np.append(counts[~rare], pooled) - expected) ** 2 / expected).sum()
    # Wilson and Hilferty's approximation.
    variance = 2 / (9 * len(expected))
    return ((statistic / len(expected)) ** (1 / 3) - (1 - variance)) / variance**0.5
