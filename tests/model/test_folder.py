import itertools
import json
import shutil
from pathlib import Path

import pytest

import tiny
import treeling

TEXT = "Иван пие чай в градината."


def rewrite(model, *edits, encoding="utf-8"):
    manifest = json.loads((model / "model.json").read_bytes())
    for edit in edits:
        edit(manifest)
    (model / "model.json").write_text(json.dumps(manifest), encoding=encoding)


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def test_a_model_holds_only_what_was_trained(model):
    assert {path.name for path in model.iterdir()} == {
        "model.json",
        "weights.safetensors",
        "README.md",
    }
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
        (lambda manifest: manifest["segmenter"].update(tokens=[]), "damaged"),
    ],
)
def test_an_edited_manifest_is_refused_even_without_its_checksum(copy, edit, message):
    rewrite(copy, edit, lambda manifest: manifest.pop("manifest_sha256"))
    with pytest.raises(treeling.ModelError, match=message):
        treeling.load(copy)


def test_an_edit_that_still_fits_is_noticed_but_a_new_layout_is_not(copy, parser):
    rewrite(copy, encoding="utf-16")
    assert treeling.load(copy).parse(TEXT) == parser.parse(TEXT)
    rewrite(copy, lambda manifest: manifest["vocabulary"]["labels"]["upos"].reverse())
    with pytest.raises(treeling.ModelError, match="edited"):
        treeling.load(copy)


def test_a_model_runs_no_code_and_follows_no_path(copy, encoder, parser, tmp_path):
    own, marker = shutil.copytree(encoder, copy / "encoder"), tmp_path / "marker"
    (own / "code.py").write_text(f"open({str(marker)!r}, 'w')")
    for name in ("config.json", "tokenizer_config.json"):
        mapped = {"AutoConfig": "code.C", "AutoModel": "code.M", "AutoTokenizer": ["code.T", None]}
        (own / name).write_text(
            json.dumps(json.loads((own / name).read_text()) | {"auto_map": mapped})
        )

    def redirect(manifest):
        del manifest["manifest_sha256"]
        manifest["recipe"]["encoder"]["name"] = str(own)
        manifest["recipe"]["training"]["start"] = manifest["recipe"]["adapt"]["scheme"] = str(
            marker
        )

    rewrite(copy, redirect)
    assert treeling.load(copy).parse(TEXT) == parser.parse(TEXT)
    assert not marker.exists()
    marker.write_text("mine")
    for name in ("README.md", ".next.safetensors"):
        (copy / name).unlink(missing_ok=True)
        (copy / name).symlink_to(marker)
    parser.save(copy, force=True)
    assert marker.read_text() == "mine"


@pytest.mark.parametrize("renames", range(4, 8))
def test_a_replacement_cut_off_anywhere_leaves_one_whole_model(
    copy, parser, train, monkeypatch, renames
):
    new, replace, done = train(), Path.replace, itertools.count()

    def replace_until_killed(source, target):
        if next(done) == renames:
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace_until_killed)
        new.save(copy, force=True)
    assert treeling.load(copy).identity() == (new if renames > 5 else parser).identity()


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
    assert not (copy / "README.1.md").exists()
    (copy / "README.md").write_text("my own card")
    trained.save(copy, force=True)
    assert (copy / "README.1.md").read_text() == "my own card"


def test_not_even_force_writes_over_other_files(train, tmp_path):
    (tmp_path / "model.json").write_text('{"of": "another program"}')
    for output in (tmp_path, tmp_path / "model.json"):
        with pytest.raises(treeling.InputError, match="not a model"):
            train(output=output, force=True)
