"""Glosses as input: how they are read, learned, remembered and published."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
import treeling
from support import EXAMPLES, with_cells
from treeling import corpus
from treeling.augment import augment
from treeling.model.glosses import read_gloss, word_glosses

STORY = EXAMPLES / "story-analysed.conllu"
LEARNED = {"training.steps": 60, "training.learning_rate": 0.02}


def sentence(*words):
    """An unannotated sentence of `FORM` or `FORM:MISC`."""
    cells = (word.partition(":") for word in words)
    rows = (
        "\t".join([str(at), form, *"_" * 7, misc or "_"])
        for at, (form, _, misc) in enumerate(cells, 1)
    )
    return corpus.Sentence("\n".join(rows))


def unglossed(sentences):
    return [each.annotated(misc=["_"] * len(each)) for each in sentences]


@pytest.fixture(scope="module")
def glossed(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("glossed") / "model"
    train(STORY, folder, LEARNED)
    return treeling.load(folder)


@pytest.mark.parametrize(
    ("gloss", "meaning", "values"),
    [
        ("dog-PL.ERG", "dog", {"Plur", "Erg"}),
        ("dog-pl.erg", "dog", {"Plur", "Erg"}),
        ("DOG", "dog", set()),
        ("собака-DAT", "собака", {"Dat"}),
        ("3sgS-go.up:PST", "go up", {"3", "Sing", "Past"}),
        ("1PL.POSS", "our", {"1", "Plur", "Yes"}),
        ("=Neg", "not", {"Neg"}),
        ("all-PL", "all", {"Plur"}),
        ("house-ALL", "house", {"All"}),
        ("PÈRE-PL", "père", {"Plur"}),
        ("***-PL", "", {"Plur"}),
    ],
)
def test_a_gloss_has_a_meaning_and_names_values(gloss, meaning, values):
    assert (read_gloss(gloss).meaning, {*read_gloss(gloss).values}) == (meaning, values)


@given(st.text("aZ1 .-=|_[]\\:é́PL"))
def test_any_gloss_can_be_read(gloss):
    assert len(read_gloss(gloss).meaning.split()) <= 4


def test_glosses_are_found_in_misc():
    words = sentence("a:Gloss=go|MGloss=go-PST", "b:MGloss=x|Note=y", "c:Gloss=***", "d:LGloss=z")
    assert word_glosses(words) == ["go|go-PST", "x", "", ""]
    token = "1-2\tab" + "\t_" * 7 + "\tGloss=house=LOC\n"
    assert word_glosses(corpus.Sentence(token + str(sentence("a", "b")))) == ["house", "LOC"]


@pytest.mark.parametrize(
    ("misc", "shared"),
    [("Gloss=in.the.house|MGloss=house=LOC", ["house", "LOC"]), ("Gloss=***=LOC", ["", "LOC"])],
)
def test_a_multiword_token_shares_out_what_it_can(misc, shared):
    token = "\t".join(["1-2", "ab", *"_" * 7, misc])
    assert word_glosses(corpus.Sentence(f"{token}\n{sentence('a', 'b')}")) == shared


def test_marks_are_a_gloss_only_of_marks():
    words = sentence("a:Gloss=-", "b:Gloss=***-***", "c:Gloss=", "d:Gloss=_", "!:Gloss=!")
    assert word_glosses(words) == ["", "", "", "", "!"]


@pytest.fixture(scope="module")
def starter():
    return treeling.load()


def test_the_starter_knows_the_word_class_of_a_gloss(starter):
    network = starter.model.network
    meanings = ["", "zebra", "swallow up", "tomorrow", "hundred", "Zillah", "dormir", "тяжёлый"]
    tags = ["mine", "NOUN", "VERB", "ADV", "NUM", "PROPN", "ADJ"]
    logits = network.meaning_tagger(meanings, tags, network.encoder)
    assert not logits[0].any()
    assert not logits[:, 0].any()
    found = [tags[best] for best in logits.argmax(1)[1:]]
    assert found[:2] + found[3:] == ["NOUN", "VERB", "NUM", "PROPN", "VERB", "ADJ"]


def test_training_keeps_the_meaning_tagger_and_the_tags_follow_it():
    parser = treeling.train(STORY, settings={"training.steps": 1, "calibration.folds": 0})
    tagger, words = (
        parser.model.network.meaning_tagger,
        [sentence("ka:Gloss=zebra", "sa:Gloss=run")],
    )
    assert tagger.weight.any()
    with_tagger = parser.predict(words, confidence=True)[0].logits["upos"]
    parser.model.network.meaning_tagger = None
    assert sum(with_tagger) > sum(parser.predict(words, confidence=True)[0].logits["upos"])


def test_the_starter_parses_an_unknown_language_by_its_glosses(starter):
    story = [*corpus.read(STORY)]
    with_glosses = treeling.evaluate(story, starter.annotate(story))
    without = treeling.evaluate(story, starter.annotate(unglossed(story)))
    assert with_glosses["UPOS"] > max(85, without["UPOS"] + 15)
    assert with_glosses["LAS"] > without["LAS"] + 10


def test_a_new_word_gets_its_tag_and_features_from_its_gloss(glossed):
    texts = [sentence("Kalita", f"zzz:Gloss={gloss}", ".") for gloss in ("hut-LOC", "run-PST")]
    found = [(each.upos[1], each.feats[1]) for each in glossed.annotate(texts)]
    assert found == [("NOUN", "Case=Loc"), ("VERB", "Tense=Past")]


def test_the_treebanks_tags_for_a_gloss_count_in_parsing_but_not_in_training(glossed):
    words = sentence("zzz:Gloss=small")
    assert glossed.featurizer.unlabelled(words).inputs[0].tag_logits == (("ADJ", 3),)
    assert glossed.featurizer.labelled(words).inputs[0].tag_logits == ()


def test_unglossed_text_is_read_once_with_the_remembered_glosses(glossed):
    plain, partly = glossed.examples([sentence("Kalita", "zzz"), sentence("Kalita", "z:Gloss=go")])
    assert (plain.words, plain.meanings) == (["girl", "zzz"], None)
    assert (partly.words, partly.meanings) == (["Kalita", "z"], ["girl", "go"])
    story = [*corpus.read(STORY)]
    assert treeling.evaluate(story, glossed.annotate(unglossed(story)))["UPOS"] > 95


def test_training_reads_some_sentences_without_their_glosses(train):
    settings = {"training.steps": 3}
    models = (train(STORY, None, settings | {"glosses.dropout": rate}) for rate in (0, 0.9))
    assert len({each.identity() for each in models}) == 2


def test_cached_vectors_give_the_same_parse(glossed):
    from treeling.training.vector_cache import CachingParser

    texts = [sentence("а:Gloss=котка", "б", "в:Gloss=спи"), sentence("а", "б", "в")]
    cached = CachingParser(glossed.model).predict(texts, with_arcs=True)
    direct = glossed.predict(texts, with_arcs=True)
    for one, other in zip(cached, direct, strict=True):
        assert one.arcs == pytest.approx(other.arcs, abs=0.01)


def test_a_recipe_can_pass_over_glosses(train):
    parser = train(STORY, None, {"training.steps": 1, "glosses.read": False})
    story = [*corpus.read(STORY)]
    assert parser.examples(story) == parser.examples(unglossed(story))


def test_only_glosses_that_may_be_published_are_remembered(train, tmp_path):
    def plant(number, cells):
        if number == 0 and cells[0] in "12":
            cells[9] = {"1": "Gloss=call.6543210", "2": "Gloss=zqwert@hidemail.example"}[cells[0]]

    (tmp_path / "t.conllu").write_text(with_cells(STORY.read_text("utf-8"), plant), "utf-8")
    raw = [
        sentence("bolo:Gloss=stone", "pesu:Gloss=Qwertova", "wiki:Gloss=Zdravka"),
        sentence("wiki", "bolo:Gloss=stone"),
    ]
    corpus.write(raw, tmp_path / "raw.conllu")
    settings = {"training.steps": 2, "raw.steps": 2}
    train(tmp_path / "t.conllu", tmp_path / "m", settings, raw=tmp_path / "raw.conllu")
    stored = (tmp_path / "m" / "model.json").read_text("utf-8").lower()
    assert [each for each in ("6543210", "hidemail", "qwert", "zdravka") if each in stored] == []

    later = train(settings={"training.steps": 1, "training.start": str(tmp_path / "m")})
    remembered = later.model.network.vocabulary.memory.glosses
    assert (remembered["bolo"], remembered["kalita"]) == ("stone", "girl-ERG")
    assert [*remembered] == sorted(remembered)


def test_a_rare_gloss_in_raw_text_does_not_make_a_model_forget(glossed, train, tmp_path):
    glossed.save(tmp_path / "m")
    treebank = tmp_path / "t.conllu"
    corpus.write([sentence("bolo:Gloss=stone").annotated(upos=["NOUN"])], treebank)
    corpus.write([sentence("kalita:Gloss=Anna", "bolo:Gloss=Boris")], tmp_path / "raw.conllu")
    settings = {"training.steps": 1, "raw.steps": 1, "training.start": str(tmp_path / "m")}
    later = train(treebank, None, settings, raw=tmp_path / "raw.conllu")
    remembered = later.model.network.vocabulary.memory.glosses
    assert (remembered["kalita"], remembered["bolo"]) == ("girl-ERG", "stone")


def test_a_model_that_passes_over_glosses_inherits_none(glossed, train, tmp_path):
    glossed.save(tmp_path / "m")
    settings = {"training.steps": 1, "glosses.read": False, "training.start": str(tmp_path / "m")}
    corpus.write([*corpus.read(STORY)][-4:], tmp_path / "t.conllu")
    train(tmp_path / "t.conllu", tmp_path / "later", settings)
    first, later = ((tmp_path / name / "model.json").read_text("utf-8") for name in ("m", "later"))
    assert ("goat" in first, "goat" in later) == (True, False)


def test_a_parse_depends_neither_on_its_batch_nor_on_saving(train, tmp_path):
    returned = train(STORY, tmp_path / "m")
    texts = [*corpus.read(STORY)][:3]
    texts += [*unglossed(texts), sentence("a:Gloss=" + "x" * 5000, "b:Gloss=\u200b1", "c")]
    loaded = treeling.load(tmp_path / "m")
    alone = [str(*loaded.annotate([each])) for each in texts]
    assert [*map(str, returned.annotate(texts))] == alone


def test_augment_keeps_the_glosses(glossed, tmp_path):
    augment({"xx": STORY}, glossed, tmp_path / "out.conllu", method="self", sentences=0)
    written, story = corpus.read(tmp_path / "out.conllu"), corpus.read(STORY)
    assert sorted(map(word_glosses, written)) == sorted(map(word_glosses, story))


def test_an_unglossed_treebank_gives_the_same_model_whether_glosses_are_read(train):
    def weights(is_read):
        parser = train(tiny.TRAIN, None, {"training.steps": 3, "glosses.read": is_read})
        return [each.tolist() for each in parser.model.network.arcs.parameters()]

    assert weights(True) == weights(False)
