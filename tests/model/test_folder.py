import json
import shutil

import pytest

import tiny
import treeling

TEXT = "Иван пие чай в градината."


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def test_a_model_holds_only_what_was_trained(model):
    assert {path.name for path in model.iterdir()} == {"model.json", "weights.safetensors"}
    assert b"word_embeddings" not in (model / "weights.safetensors").read_bytes()


def test_saving_again_changes_nothing(model, parser, tmp_path):
    parser.save(tmp_path)
    for path in model.iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("file", ["model.json", "weights.safetensors"])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"", lambda data: b"[]"])
def test_a_damaged_file_is_named(copy, file, damage):
    (copy / file).write_bytes(damage((copy / file).read_bytes()))
    with pytest.raises(treeling.ModelError, match=f"{file}: damaged"):
        treeling.load(copy)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest: manifest.update(format=99), "Upgrade"),
        (lambda manifest: manifest["recipe"]["context"].update(size=5), "does not fit"),
        (lambda manifest: manifest["vocabulary"]["labels"]["upos"].pop(), "does not fit"),
    ],
)
def test_an_edited_manifest_is_refused(copy, edit, message):
    manifest = json.loads((copy / "model.json").read_bytes())
    edit(manifest)
    (copy / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(treeling.ModelError, match=message):
        treeling.load(copy)


def test_a_moved_encoder_is_found_and_a_changed_one_refused(model, parser, encoder, tmp_path):
    moved = shutil.copytree(encoder, tmp_path / "moved")
    assert treeling.load(model, encoder=moved).parse(TEXT) == parser.parse(TEXT)
    tiny.make_encoder(moved, seed=1)
    with pytest.raises(treeling.ModelError, match="not the one"):
        treeling.load(model, encoder=moved)


def test_only_force_replaces_a_model_and_nothing_else_is_touched(train, copy):
    (copy / "notes.txt").write_text("mine")
    before = (copy / "weights.safetensors").read_bytes()
    with pytest.raises(treeling.InputError, match="--force"):
        train(output=copy)
    assert (copy / "weights.safetensors").read_bytes() == before
    trained = train(output=copy, force=True)
    assert treeling.load(copy).parse(TEXT) == trained.parse(TEXT)
    assert (copy / "weights.safetensors").read_bytes() != before
    assert (copy / "notes.txt").read_text() == "mine"


def test_not_even_force_writes_over_other_files(train, tmp_path):
    (tmp_path / "model.json").write_text('{"of": "another program"}')
    for output in (tmp_path, tmp_path / "model.json"):
        with pytest.raises(treeling.InputError, match="not a model"):
            train(output=output, force=True)
