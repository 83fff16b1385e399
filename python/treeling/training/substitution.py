"""This module puts a dictionary's words into annotated sentences, for training to learn them.

A word that is only looked up teaches nothing about unlisted words that are spelled like it.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

from treeling import corpus
from treeling.corpus import Sentence
from treeling.lexicon import Lexicon
from treeling.lexicon.keys import BOUNDARIES, form_key

# The chance that a word gives its place to an entry of its UPOS.
REPLACED_SHARE = 0.5
# The new sentences have at most this many words, however large the dictionary is.
MAX_WORDS = 2000
MAX_ROUNDS = 3


def substituted_sentences(
    sentences: Sequence[Sentence], lexicon: Lexicon, seed: int
) -> list[Sentence]:
    """Return copies of sentences in which listed words stand in for others of their UPOS.

    Each entry is used once at most. The copies have only tags, since a tree may need other forms.
    """
    generator = random.Random(seed)
    unused = _unseen_forms_by_tag(sentences, lexicon)
    for forms in unused.values():
        generator.shuffle(forms)
    copies, n_words = [], 0
    for sentence in generator.sample(sentences, len(sentences)) * MAX_ROUNDS:
        if n_words >= MAX_WORDS or not any(unused.values()):
            break
        forms = sentence.forms
        for at, tag in enumerate(sentence.upos):
            if unused[tag] and generator.random() < REPLACED_SHARE:
                forms[at] = unused[tag].pop()
        if forms != sentence.forms:
            copies.append(corpus.from_words(forms, "1").annotated(upos=sentence.upos))
            n_words += len(forms)
    return copies


def _unseen_forms_by_tag(sentences: Sequence[Sentence], lexicon: Lexicon) -> dict[str, list[str]]:
    seen = {form_key(form) for sentence in sentences for form in sentence.forms}
    by_tag = defaultdict(list)
    for entry in lexicon.entries:
        is_word = entry.form == entry.form.strip(BOUNDARIES)
        if entry.upos and is_word and form_key(entry.form) not in seen:
            by_tag[entry.upos].append(entry.form)
    return by_tag
