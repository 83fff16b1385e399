"""Fit the lemmatizer's weights on treebanks of many languages, and print them as its module.

    python benches/lemma_weights.py $TREELING_DATA/{sources,wide}/*.conllu

Each treebank lends a few sentences to learn from, and some new words to rank candidates for.
"""

import random
import sys
from collections import Counter
from itertools import islice

import conllu
import numpy as np

from treeling.lemmatizer.candidates import FEATURES, CandidateGenerator, Inflection
from treeling.lexicon.keys import lexical_part

SIZES = (16, 32, 32, 32, 128)
NEW_WORDS = 150
# A parser that has seen so few sentences has about one new word in five wrong.
WRONG_TAGS, GUESSES = 0.2, ("NOUN", "NOUN", "VERB", "VERB", "ADV", "ADJ", "PROPN")
L2_PENALTY = 3


def lemmatized(sentence):
    """Return the words that have lemmas, as form, UPOS, gloss and lemma."""
    glosses = [(token["misc"] or {}).get("Gloss") or "" for token in sentence]
    return [
        (token["form"], token["upos"], lexical_part(gloss), token["lemma"])
        for token, gloss in zip(sentence, glosses, strict=True)
        if isinstance(token["id"], int) and token["lemma"] != "_"
    ]


def choices(sentences, rng):
    """Yield, for new words, each candidate's features and whether it is right."""
    size = min(rng.choice(SIZES), len(sentences) // 2)
    counts = Counter(word for sentence in sentences[:size] for word in sentence)
    generator = CandidateGenerator([Inflection(*word, n) for word, n in sorted(counts.items())])
    seen = {word[:2] for word in counts}
    new = (word for sentence in sentences[size:] for word in sentence if word[:2] not in seen)
    for form, upos, gloss, lemma in islice(new, NEW_WORDS):
        tag = rng.choice(GUESSES) if rng.random() < WRONG_TAGS else upos
        found = [
            (features, guess == lemma) for guess, features in generator.candidates(form, tag, gloss)
        ]
        if any(is_right for _, is_right in found):
            yield found


def fit(groups):
    """Return the weights that make the right candidates likeliest, by damped Newton steps."""
    features = np.array([row for group in groups for row, _ in group], dtype=float)
    is_right = np.array([right for group in groups for _, right in group])
    sizes = [len(group) for group in groups]
    starts = np.cumsum([0, *sizes[:-1]])

    def normalized(odds):
        return odds / np.repeat(np.add.reduceat(odds, starts), sizes)

    weights = np.zeros(len(FEATURES))
    for _ in range(25):
        predicted = normalized(np.exp(features @ weights))
        gradient = features.T @ (normalized(predicted * is_right) - predicted)
        weighted = features * predicted[:, None]
        means = np.add.reduceat(weighted, starts)
        hessian = weighted.T @ features - means.T @ means + L2_PENALTY * np.eye(len(weights))
        weights += 0.7 * np.linalg.solve(hessian, gradient - L2_PENALTY * weights)
    return weights


def main(paths):
    rng, groups = random.Random(0), []
    for path in paths:
        with open(path, encoding="utf-8") as file:  # noqa: PTH123
            sentences = [lemmatized(s) for s in islice(conllu.parse_incr(file), 200)]
        words = [word for sentence in sentences for word in sentence]
        n_inflected = sum(lemma not in (form, form.lower()) for form, _, _, lemma in words)
        if len(sentences) < 60 or n_inflected <= 0.15 * len(words):
            continue
        rng.shuffle(sentences)
        if any(gloss for _, _, gloss, _ in words):
            groups += choices(sentences, rng)
        groups += choices([[(*word[:2], "", word[3]) for word in s] for s in sentences], rng)
    print('"""These weights were fitted by benches/lemma_weights.py, on no benchmark language."""')
    print("\nWEIGHTS = {")
    for name, weight in zip(FEATURES, fit(groups), strict=True):
        print(f'    "{name}": {weight:.2f},')
    print("}")


if __name__ == "__main__":
    main(sys.argv[1:])
