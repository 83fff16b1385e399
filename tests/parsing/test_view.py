from hypothesis import given
from hypothesis import strategies as st

import tiny
from support import run_cli
from treeling import corpus
from treeling.view import draw_tree


def test_words_hang_under_their_heads():
    assert run_cli("view", tiny.TRAIN).stdout.split("\n\n")[0].split("\n") == [
        "# train-1",
        "root  2 чете  VERB",
        "├─ nsubj  1 Детето  NOUN",
        "├─ obj  4 книга  NOUN",
        "│  └─ amod  3 нова  ADJ",
        "└─ punct  5 .  PUNCT",
    ]


@given(st.lists(st.none() | st.integers(0, 5), min_size=5, max_size=5))
def test_each_word_is_drawn_once_even_without_a_tree(heads):
    sentence = corpus.from_words(list("vwxyz"), 1).annotated(heads=heads)
    assert [draw_tree(sentence).count(word) for word in "vwxyz"] == [1] * 5
