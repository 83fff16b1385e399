"""What can be read out of a folder that is published."""

import getpass
import json
import re
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

import tiny
import treeling
from treeling import corpus
from treeling.adapt import adapt
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.folder import MODEL, Model, Provenance, save_model
from treeling.model.labels import Vocabulary
from treeling.model.network import Network
from treeling.model.privacy.network import scrub_network
from treeling.model.privacy.personal import is_personal, personal_words
from treeling.model.privacy.segmenter import scrub_segmenter
from treeling.recipes import load_recipe
from treeling.training.loop import seeded

PLANTED = "Zdravka Qwertova звъни на +359 887 6543210 и пише на zqwert@hidemail.example ."
SECRETS = ("zdravka", "qwert", "zdra", "rtova", "6543210", "43210", "6543", "hidemail", "zqwe")


def texts_in(folder):
    """Every byte of the folder, without what random numbers could make look like a secret."""
    manifest = json.loads(next(folder.glob("*.json")).read_bytes(), parse_float=lambda _: 0)
    manifest = re.sub(r'"[0-9a-f]{64}"|(?<=[ \[])\d+(?=[,\]])', "", json.dumps(manifest))
    others = (path.read_bytes() for path in folder.iterdir() if path.suffix != ".json")
    return (manifest.encode().decode("unicode_escape") + repr([*others])).lower()


def assert_hidden(folder, *secrets):
    text = texts_in(folder)
    assert [secret for secret in secrets if str(secret).lower() in text] == []


def write_trees(path, *texts):
    """Each text's words as a chain, with lemmas that share nothing with them. `|` joins words."""
    sentences = []
    for text in texts:
        rows = []
        for at, (form, glue) in enumerate(re.findall(r"([^ |]+)([ |]?)", text), 1):
            tree = f"{at - 1}\t{'dep' if at > 1 else 'root'}"
            misc = "SpaceAfter=No" if glue == "|" else "_"
            rows.append(f"{at}\t{form}\t¤\tX\t_\t_\t{tree}\t_\t{misc}")
        sentences.append(corpus.Sentence("\n".join(rows)))
    corpus.write([*corpus.read(tiny.TRAIN), *sentences], path)
    return path


@pytest.mark.parametrize(
    "word",
    [
        *("0887654321", "555-0199", "٠١٢٣٤٥", "९८७६५", "๐๘๑๒", "一三八〇〇", "１２３", "10.0.0.1"),
        *("a@b.bg", "иван@поща.бг", "राम@डाक.भारत", "ａ＠ｂ．ｊｐ", "@ivan", "https://x", "www.ab"),
    ],
)
def test_numbers_and_addresses_are_known_in_any_script(word):
    assert is_personal(word)


@pytest.mark.parametrize("word", ["котка", "12", "3,5", "т.е.", "e.g.", "amig@s", "и/или", "三"])
def test_other_words_are_not(word):
    assert not is_personal(word)


def test_an_address_is_known_after_it_was_cut():
    [sentence] = corpus.from_text("Пиши на ivan@example.com днес", quiet=True)
    flagged = zip(sentence.forms, personal_words(sentence), strict=True)
    assert [form for form, flag in flagged if not flag] == ["Пиши", "на", "днес"]


def test_a_sentence_of_raw_text_cannot_be_read_back(train, raw, tmp_path):
    text = tmp_path / "raw.txt"
    repeated = "Той звъни на 6543210 , zqwert@hidemail.example ."
    text.write_text(f"{PLANTED}\n{repeated}\n{raw.read_text('utf-8')}", encoding="utf-8")
    settings = {"raw.steps": 2, "raw.labelled_words": 100}
    parser = train(output=tmp_path / "model", raw=text, settings=settings)
    assert_hidden(tmp_path / "model", *SECRETS)
    assert "word звъни" in parser.model.network.vocabulary.spelling  # which occurs twice
    saved = treeling.load(tmp_path / "model")
    assert saved.identity() == parser.identity()
    assert saved.segmenter.to_json() == parser.segmenter.to_json()
    student = {"training.steps": 2, "context.size": 8, "spelling.size": 8}
    treeling.distill(text, parser, tmp_path / "student", settings=student)
    assert_hidden(tmp_path / "student", *SECRETS)


def test_annotated_numbers_and_addresses_cannot_either(train, tmp_path):
    texts = ("на 6543210|, zqwert@hidemail.example", "на qwert|@|hidemail|.|example 887|-|6543")
    train(write_trees(tmp_path / "train.conllu", *texts), tmp_path / "model")
    assert_hidden(tmp_path / "model", *SECRETS, " 887")


@pytest.mark.parametrize("recipe", ["quick", "udify"])
def test_the_order_of_the_text_leaves_no_trace(encoder, tmp_path, recipe):
    corpus.write([*corpus.read(tiny.TRAIN)][::-1], tmp_path / "backwards.conllu")
    settings = tiny.SETTINGS if recipe == "quick" else tiny.UDIFY | {"training.epochs": 1}
    treeling.train(
        tmp_path / "backwards.conllu",
        tmp_path / "m",
        recipe=recipe,
        encoder=encoder,
        settings=settings,
    )
    vocabulary = MODEL.peek(tmp_path / "m").vocabulary
    for entries in (vocabulary.spelling, *vocabulary.labels.values()):
        descents = sum(one > other for one, other in pairwise(entries))
        assert descents <= (0 if recipe == "quick" else 2)  # between an adaptive softmax's clusters


@pytest.mark.parametrize("settings", [{}, {"heads.morphology_size": 0, "heads.style": "udify"}])
def test_nor_do_the_first_weights_betray_order_or_frequency(settings):
    sizes = {"spelling.size": 4, "context.size": 4, "context.tag_size": 4}
    recipe = load_recipe("student", sizes | settings)
    vocabulary = Vocabulary.collect([*corpus.read(tiny.TRAIN)], recipe)
    # An adaptive softmax's last cluster has the rare labels, in any order.
    labels = {
        column: (*own[: len(own) // 3], *own[len(own) // 3 :][::-1])
        for column, own in vocabulary.labels.items()
    }
    other = vocabulary.model_copy(update={"spelling": vocabulary.spelling[::-1], "labels": labels})

    def saved_weights(vocabulary):
        with seeded(0):
            network = scrub_network(Network(recipe, vocabulary, None))
        return {name: weight.tolist() for name, weight in network.state_dict().items()}

    assert saved_weights(vocabulary) == saved_weights(other)


def test_nor_does_the_choice_among_equally_rare_words():
    sentences, recipe = (
        [*corpus.read(tiny.TRAIN)],
        load_recipe(settings={"spelling.max_features": 400}),
    )
    one, other = (
        Vocabulary.collect(each, recipe).spelling for each in (sentences, sentences[::-1])
    )
    assert (len(one), one) == (400, other)


def test_a_segmenter_keeps_only_pairs_of_words_that_recur():
    words = [f"{a}{b}x" for a in "bcdfg" for b in "aeiou"]
    sentences = [corpus.from_words(words[at : at + 5], "1") for at in range(0, 25, 5)]
    learned = corpus.Segmenter.learn(sentences)
    pairs = [f"{one} {other}" for one, other in pairwise(words)]
    assert any(pair in learned.to_json() for pair in pairs)
    assert not any(pair in scrub_segmenter(learned, sentences).to_json() for pair in pairs)
    assert any(pair in scrub_segmenter(learned, sentences * 2).to_json() for pair in pairs)


def test_a_segmenter_holds_no_word_of_an_untouched_draft(train, parser, tmp_path):
    own = write_trees(tmp_path / "own.conllu", "Тя спи|.")
    corpus.write(
        parser.annotate(corpus.from_text("Тя zqwert. Zqwerty спи.")), tmp_path / "d.conllu"
    )
    own.write_bytes(own.read_bytes() + (tmp_path / "d.conllu").read_bytes())
    assert "zqwert" not in train(own).segmenter.to_json()


def test_saving_takes_numbers_out_of_a_model_that_was_not_anonymized(tmp_path):
    sentences = [*corpus.read(write_trees(tmp_path / "t", "6543210th|- zqwert@hidemail.example"))]
    recipe = load_recipe("student", {"spelling.size": 4, "context.size": 4})
    network = Network(recipe, Vocabulary.collect(sentences, recipe), None)
    origin = Provenance(seed=0, sentences=1, data_sha256="", recipe_sha256="")
    model = Model(network, origin, corpus.Segmenter.learn(sentences))
    assert "6543210" in model.segmenter.to_json()
    save_model(model, tmp_path / "model", force=False)
    assert_hidden(tmp_path / "model", *SECRETS)


@pytest.fixture
def home(encoder, tmp_path, monkeypatch):
    """A user's folder, with an encoder in it."""
    monkeypatch.setattr(getpass, "getuser", lambda: "zdravka")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return shutil.copytree(encoder, tmp_path / "zdravka" / "bert").parent


def test_no_path_is_stored_and_yet_the_encoder_is_found(train, home, tmp_path):
    train(output=home / "zdravka-first", encoder=home / "bert")
    paths = {"training.start": str(home / "zdravka-first"), "adapt.scheme": str(home / "my.tsv")}
    parser = train(output=tmp_path / "far" / "model", encoder=home / "bert", settings=paths)
    assert_hidden(tmp_path / "far" / "model", "zdravka", tmp_path.name)
    model = shutil.copytree(tmp_path / "far" / "model", tmp_path / "copy")
    assert treeling.load(model).parse("Той спи.") == parser.parse("Той спи.")
    shutil.rmtree(tmp_path / "data")  # as on another machine
    with pytest.raises(treeling.ModelError, match=r"local encoder bert.*--encoder"):
        treeling.load(model)
    assert treeling.load(model, encoder=home / "bert").parse("Той") == parser.parse("Той")
    assert treeling.load(model.rename(home / "model")).parse("Той") == parser.parse("Той")


def test_an_adapted_encoder_holds_no_path_number_or_order(train, raw, home, tmp_path):
    lines = raw.read_text("utf-8").split("\n")
    text = "\n".join([PLANTED, *(f"6543210 {line} zqwert@hidemail.example" for line in lines)])
    (home / "raw.txt").write_text(text, encoding="utf-8")
    shutil.copy(Path(treeling.translit.__file__).parent / "tables/general.tsv", home / "my.tsv")
    settings = tiny.ADAPT | {
        "adapt.modules": [],
        "adapt.new_pieces": [3000],
        "adapt.scheme": str(home / "my.tsv"),
    }
    folder = tmp_path / "adapted"
    adapt(home / "raw.txt", folder, encoder=home / "bert", settings=settings)
    assert_hidden(folder, *SECRETS, tmp_path.name)
    pieces = EncoderSpec.open(str(folder)).pieces
    assert pieces and [*pieces] == sorted(pieces)
    train(output=tmp_path / "model", encoder=folder)
    assert_hidden(tmp_path / "model", *SECRETS, tmp_path.name)
    shutil.rmtree(tmp_path / "data")
    with pytest.raises(treeling.ModelError, match=r"local encoder bert.*beside"):
        train(encoder=folder)


def test_a_model_that_cannot_note_its_encoder_is_still_saved(parser, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "file"))
    parser.save(tmp_path / "model")
    assert MODEL.peek(tmp_path / "model")
    assert "cannot be noted" in caplog.text
