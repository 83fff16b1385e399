"""Lemmas by analogy, from training to a parse."""

import pytest

import tiny
import treeling
from treeling import corpus
from treeling.lemmatizer import Inflection
from treeling.lexicon import Lexicon
from treeling.model.inflections import (
    collect_inflections,
    inherit_inflections,
    make_lemmatizer,
    with_lemmas,
)

BRIEF = {"training.steps": 2, "calibration.folds": 0}
INFIXED = "kinuha>kuha binasa>basa sinabi>sabi tinapon>tapon"


def treebank(path, pairs):
    rows = (pair.split(">") for pair in pairs.split())
    text = "".join(f"1\t{form}\t{lemma}\tVERB\t_\t_\t0\troot\t_\t_\n\n" for form, lemma in rows)
    path.write_text(text, encoding="utf-8")
    return path


def lemmas(parser, *forms):
    return [parser.parse([form])[0]["lemma"] for form in forms]


@pytest.fixture(scope="module")
def infixed(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("infixed")
    # The second treebank is in another language, and the first alone sets the lemmas.
    train([treebank(folder / "a.conllu", INFIXED), tiny.TRAIN], folder / "model", BRIEF)
    return folder / "model"


def test_a_saved_model_undoes_infixes_and_is_surer_of_annotated_words(infixed):
    parser = treeling.load(infixed)
    assert lemmas(parser, "ginamit", "Pinili") == ["gamit", "pili"]
    assert len(parser.model.network.vocabulary.memory.inflections) == 4
    assert "LEMMA" in (infixed / "README.md").read_text(encoding="utf-8")
    tagged = corpus.Sentence(
        "1\tkinuha\t_\tVERB\t_\t_\t_\t_\t_\t_\n2\tmagsulat\t_\tVERB\t_\t_\t_\t_\t_\t_\n"
        "3\tbinasa\tmine\tVERB\t_\t_\t_\t_\t_\t_"
    )
    [result] = parser.predict([tagged], keep=True, confidence=True)
    known, new, given = result.confidence["lemmas"]
    assert known > new and given is None and result.sentence.lemmas[2] == "mine"


def test_a_dictionary_lends_its_lemmas_but_the_treebank_comes_first(train, tmp_path):
    (table := tmp_path / "words.csv").write_text("form,lemma\nkinuha,other\nlakadan,lakadan\nna,ng")
    parser = train(treebank(tmp_path / "a.conllu", INFIXED), settings=BRIEF, lexicon=table)
    tagged = [f"1\t{form}\t_\tVERB\t_\t_\t_\t_\t_\t_" for form in ("kinuha", "na", "linakadan")]
    results = parser.predict([*map(corpus.Sentence, tagged)], keep=True)
    assert [each.sentence.lemmas[0] for each in results] == ["kuha", "ng", "lakadan"]


def test_the_words_of_drafts_are_not_stored(train, parser, tmp_path):
    corpus.write(parser.annotate([corpus.from_words(["Zdravka"], "1")]), tmp_path / "draft.conllu")
    trained = train([tiny.TRAIN, tmp_path / "draft.conllu"], settings=BRIEF)
    stored = trained.model.network.vocabulary.memory.inflections
    assert stored == parser.model.network.vocabulary.memory.inflections == tuple(sorted(stored))


def test_only_a_starting_model_of_the_same_language_is_inherited_from():
    def words(text):
        return [Inflection(form, "X", "", form[:2], 1) for form in text.split()]

    assert inherit_inflections(words("kala mita"), words("kala sonu")) == (
        *words("kala mita sonu"),
    )
    assert inherit_inflections(words("kala mita"), words("der sonu")) == (*words("kala mita"),)
    assert inherit_inflections([], words("kala")) == ()


def test_a_words_segmentation_shows_its_stem():
    def word(form, segmentation, gloss, lemma="_"):
        misc = f"Gloss={gloss}|MSeg={segmentation}"
        return corpus.Sentence(f"1\t{form}\t{lemma}\tVERB\t_\t_\t_\t_\t_\t{misc}")

    taught = [
        word("nsome", "n-som-e", "1SG-read-SBJV", "soma"),
        word("bali", "ba-l-i", "3PL-eat-PST", "la"),
    ]
    lemmatizer = make_lemmatizer(collect_inflections(taught, reads_glosses=True), Lexicon())
    new = word("twasangire", "tu-a-sang-ire", "1PL-PST-find-PFV")
    assert with_lemmas(new, lemmatizer, reads_glosses=True)[0].lemmas[0] == "sanga"
