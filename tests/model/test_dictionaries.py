"""Dictionaries and filled cells as input."""

import pickle

import pytest

import tiny
import treeling
from support import run_cli, with_cells
from treeling import corpus
from treeling.lexicon import Entry, Lexicon
from treeling.training.substitution import substituted_sentences

TEXT = [corpus.from_words(["Детето", "жжж", "книга", "."], "1")]
LEARNED = {"training.steps": 60, "training.learning_rate": 0.02}


def table(path, *rows):
    path.write_text("\n".join(["form,pos,lemma,features,gloss", *rows]), encoding="utf-8")
    return path


def with_entries(parser, *entries):
    return treeling.Parser(parser.model, lexicon=Lexicon(entries))


@pytest.mark.parametrize("tag", ["VERB", "ADJ"])
def test_the_command_takes_a_words_tag_lemma_and_features(model, tmp_path, tag):
    words = table(tmp_path / "words.csv", f"жжж,{tag},ж,Foreign=Yes,")
    result = run_cli("parse", "-", "-m", model, "--lexicon", words, stdin=str(TEXT[0]))
    [parsed] = corpus.from_text(result.stdout, "conllu")
    assert (parsed.upos[1], parsed.lemmas[1]) == (tag, "ж")
    assert "Foreign=Yes" in parsed.feats[1].split("|")


def test_the_sense_follows_the_tag_and_given_cells_stay(parser):
    senses = Entry("жжж", "", "VERB", "глагол"), Entry("жжж", "", "NOUN", "име")
    reader = with_entries(parser, *senses)
    given = [TEXT[0].annotated(upos=["_", tag, "_", "_"]) for tag in ("VERB", "NOUN")]
    given.append(TEXT[0].annotated(lemmas=["_", "мое", "_", "_"]))
    parsed = reader.annotate(given, keep=True)
    assert [each.lemmas[1] for each in parsed] == ["глагол", "име", "мое"]


def test_a_words_own_gloss_chooses_among_senses(parser):
    reader = with_entries(parser, Entry("жжж", "read", "VERB"), Entry("жжж", "new", "ADJ"))
    glossed = TEXT[0].annotated(misc=["_", "Gloss=new", "_", "_"])
    bare, chosen = (each.inputs[1] for each in reader.examples([*TEXT, glossed]))
    assert (bare.meaning, [*dict(bare.tag_logits)]) == ("read new", ["VERB", "ADJ"])
    assert (chosen.meaning, [*dict(chosen.tag_logits)]) == ("new", ["ADJ"])


def test_a_words_own_gloss_chooses_its_lemma_and_features(parser):
    senses = [("see", "виждам", "Aspect=Imp"), ("cut", "режа", "Aspect=Perf")]
    reader = with_entries(parser, *(Entry("жжж", gloss, "VERB", *rest) for gloss, *rest in senses))
    for gloss, lemma, feature in senses:
        glossed = TEXT[0].annotated(misc=["_", f"Gloss={gloss.title()}", "_", "_"])
        [parsed] = reader.annotate([glossed.annotated(upos=["_", "VERB", "_", "_"])], keep=True)
        assert parsed.lemmas[1] == lemma
        assert feature in parsed.feats[1].split("|")


def test_self_training_bears_a_listed_feature_that_the_tag_never_has(train, raw, tmp_path):
    words = table(tmp_path / "words.csv", ".,PUNCT,,Tense=Pres,")
    parser = train(settings={"raw.steps": 2, "raw.labelled_words": 100}, raw=raw, lexicon=words)
    assert all(each.isfinite().all() for each in parser.model.network.parameters())


def test_a_dictionary_given_for_parsing_is_pickled_but_not_saved(parser, tmp_path):
    reader = with_entries(parser, Entry("жжж", "", "ADJ"))
    assert pickle.loads(pickle.dumps(reader)).identity() == reader.identity() != parser.identity()
    reader.save(tmp_path / "model")
    assert "жжж" not in (tmp_path / "model" / "model.json").read_text("utf-8")


def test_a_model_holds_its_dictionary_and_learns_spelling_from_it(train, tmp_path):
    stems = [a + b for a in "бвгджз" for b in "аеиоу"]
    rows = [
        f"{stem}{end},{tag},,," for stem in stems for end, tag in (("щщ", "VERB"), ("фф", "NOUN"))
    ]
    words = table(tmp_path / "w.csv", *rows, "6543210,NUM,,,", "иван,PROPN,,,ivan@hidemail.example")
    train(output=tmp_path / "model", settings=LEARNED, lexicon=words)
    saved = treeling.load(tmp_path / "model")
    held = saved.model.network.vocabulary.memory.dictionary
    assert [entry[0] for entry in held] == sorted(row.partition(",")[0] for row in rows)
    assert "a dictionary of 60 entries" in (tmp_path / "model" / "README.md").read_text("utf-8")
    unlisted = [corpus.from_words(["Детето", form, "."], "1") for form in ("лющщ", "люфф")]
    assert [each.upos[1] for each in saved.annotate(unlisted)] == ["VERB", "NOUN"]


def test_substitution_keeps_only_tags_and_uses_an_entry_once():
    sentences = [*corpus.read(tiny.TRAIN)]
    lexicon = Lexicon(
        [Entry("жжж", upos="VERB"), Entry("-ж", upos="NOUN"), Entry("чете", upos="VERB")]
    )
    [copy] = substituted_sentences(sentences, lexicon, 0)
    at = copy.forms.index("жжж")
    assert copy.upos[at] == "VERB"
    assert copy.upos in [each.upos for each in sentences]
    assert set(copy.heads) == {None}


@pytest.fixture(scope="module")
def with_xpos(train, tmp_path_factory):
    def add_xpos(_, cells):
        cells[4] = cells[3][::-1]

    path = tmp_path_factory.mktemp("xpos") / "train.conllu"
    path.write_text(with_cells(tiny.TRAIN.read_text("utf-8"), add_xpos), "utf-8")
    return train(path, settings=LEARNED)


@pytest.mark.parametrize(
    ("column", "of_verb", "of_adjective"),
    [("xpos", "BREV", "JDA"), ("lemmas", "чета", "нов"), ("feats", "Tense=Pres", "Definite=Ind")],
)
def test_a_filled_cell_informs_the_tag_only_under_keep(with_xpos, column, of_verb, of_adjective):
    given = [TEXT[0].annotated(**{column: ["_", c, "_", "_"]}) for c in (of_verb, of_adjective)]
    verb, other = (each.upos[1] for each in with_xpos.annotate(given, keep=True))
    assert verb == "VERB"
    assert other == "ADJ" or (column, other) == ("feats", "NOUN")
    assert len({each.upos[1] for each in with_xpos.annotate(given)}) == 1
