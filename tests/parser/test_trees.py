"""Every sentence gets one valid tree, whatever its words and its neighbours."""

import itertools
import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny
from support import violations
from treeling import corpus
from treeling._util.batching import length_batches
from treeling.model.inference import BATCH_WORDS
from treeling.parser import CHUNK_WORDS

WORDS = sorted({word for sentence in corpus.read(tiny.TRAIN) for word in sentence.forms})
ODD_WORDS = ["\ufffd", "\u200b", "\u00ad", "_", "#", "[SEP]", "[PAD]", "a b", "家", "ж" * 5000]


def annotation(parsed):
    columns = ("lemma", "upos", "xpos", "feats", "head", "deprel")
    return [[token[column] for column in columns] for token in parsed]


def assert_one_tree(parsed, words):
    assert [token["form"] for token in parsed] == words
    assert [token["head"] for token in parsed].count(0) == 1
    assert all((token["head"] == 0) == (token["deprel"] == "root") for token in parsed)
    heads = {token["id"]: token["head"] for token in parsed} | {0: 0}
    for _ in range(len(words).bit_length()):
        heads = {word: heads[head] for word, head in heads.items()}
    assert set(heads.values()) == {0}


@settings(max_examples=40)
@given(st.lists(st.sampled_from(WORDS + ODD_WORDS), min_size=1, max_size=40))
def test_any_words_get_a_valid_tree(parser, tmp_path_factory, words):
    parsed = parser.parse(words)
    assert_one_tree(parsed, words)
    path = tmp_path_factory.getbasetemp() / "any-words.conllu"
    path.write_text(parsed.serialize(), encoding="utf-8")
    assert violations(path) == "" or "\ufffd" in words  # which UD forbids, and we keep


def test_several_main_verbs_still_give_one_root(parser):
    words = ["чете", ".", "спи", ".", "пише", ".", "Каза", "Пие", "?"]
    assert_one_tree(parser.parse(words), words)


def test_the_longest_sentence_is_parsed_whole_among_short_ones(parser):
    generator = random.Random(0)
    sentences = [generator.choices(WORDS, k=k) for k in [3] * 25 + [corpus.MAX_WORDS] + [5] * 24]
    for parsed, words in zip(parser.parse(sentences), sentences, strict=True):
        assert_one_tree(parsed, words)


def test_a_sentence_past_the_limit_is_parsed_in_parts(parser, monkeypatch, caplog):
    monkeypatch.setattr(corpus, "MAX_WORDS", 10)
    words = random.Random(0).choices(WORDS, k=25)
    parsed = parser.parse(words)
    assert_one_tree(parsed, words)
    assert annotation(parsed[:9]) == annotation(parser.parse(words[:9]))
    assert [token["deprel"] for token in parsed].count("dep") == 2
    assert "parsed in parts" in caplog.text


def test_lemmas_keep_joiners(parser):
    assert parser.parse(["کتاب\u200cخانه"])[0]["lemma"] == "کتاب\u200cخانه"


@given(st.lists(st.integers(1, 1500), max_size=80))
def test_batches_hold_every_sentence_once_and_bound_the_arc_scores(lengths):
    batches = list(length_batches(lengths, BATCH_WORDS))
    assert sorted(itertools.chain(*batches)) == list(range(len(lengths)))
    for batch in batches:
        longest = max(lengths[i] for i in batch)
        assert len(batch) == 1 or len(batch) * longest**2 <= 2**20


def test_a_result_does_not_depend_on_the_neighbours(parser):
    generator = random.Random(1)
    sentences = [generator.choices(WORDS, k=generator.randint(1, 60)) for _ in range(60)]
    together = [annotation(parsed) for parsed in parser.parse(sentences)]
    assert together == [annotation(parser.parse(words)) for words in sentences]


def test_an_endless_stream_is_read_a_chunk_at_a_time(parser):
    read = itertools.count()
    endless = (corpus.from_words(["да"] * 50, number) for number in read)
    next(parser.annotate(endless))
    assert next(read) <= CHUNK_WORDS / 50 + 1


@pytest.mark.parametrize(
    "disguise",
    [
        lambda word: unicodedata.normalize("NFD", word),
        lambda word: "\u061c" + word,
        lambda word: word[:1] + "\u00ad" + word[1:],
        lambda word: word.replace("لا", "\ufefb"),
    ],
)
def test_the_model_sees_normalised_words_and_the_forms_stay(parser, disguise):
    words = ["Той", "пие", "топъл", "чай", "لا", "."]
    disguised = [disguise(word) for word in words]
    assert disguised != words
    parsed = parser.parse(disguised)
    assert [token["form"] for token in parsed] == disguised
    assert annotation(parsed) == annotation(parser.parse(words))
