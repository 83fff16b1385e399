import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
import sentencepiece
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import tiny
import treeling
from support import assert_refused, run_cli, violations
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer, sliding_windows
from treeling.model.encoder.transformer import TransformerEncoder
from treeling.recipes import load_recipe

XLM_R = "FacebookAI/xlm-roberta-base"
MBERT = "google-bert/bert-base-multilingual-cased"


def open_encoder(name, **settings):
    changes = {f"encoder.{key}": value for key, value in ({"int8": False} | settings).items()}
    recipe = load_recipe(settings=changes, encoder=name)
    return TransformerEncoder(EncoderSpec.open(str(name)), recipe.encoder, recipe.modules)


@given(st.integers(1, 300), st.integers(1, 40))
def test_windows_keep_each_position_once_with_context_around_it(n_pieces, size):
    windows = list(sliding_windows(n_pieces, size))
    assert [at for window in windows for at in window.kept] == list(range(n_pieces))
    for read, kept in windows:
        assert len(read) <= size
        assert read.start == 0 or kept.start - read.start >= size // 4
        assert read.stop == n_pieces or read.stop - kept.stop >= size // 4


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [("mean", lambda pieces: pieces.mean(0)), ("first", lambda pieces: pieces[0])],
)
def test_a_word_pools_its_pieces_in_the_whole_models_layers(encoder, pooling, pool):
    words = ["Детето", "спи", "."]
    given = transformers.AutoTokenizer.from_pretrained(encoder)(
        words, is_split_into_words=True, add_special_tokens=False
    )
    tokenizer = SubwordTokenizer.load(str(encoder))
    ids = torch.tensor([[tokenizer.start_id, *given["input_ids"], tokenizer.end_id]])
    layers = transformers.AutoModel.from_pretrained(encoder)(ids, output_hidden_states=True)
    states = torch.cat([layers.hidden_states[1], layers.hidden_states[3]], -1)[0, 1:-1]
    word_ids = torch.tensor(given.word_ids())
    expected = torch.stack([pool(states[word_ids == word]) for word in range(3)])
    found = open_encoder(encoder, depths=[0.25, 0.75], pooling=pooling)([["да"] * 90, words])
    torch.testing.assert_close(found.words[90:], expected)
    torch.testing.assert_close(found.starts[1, -32:], layers.hidden_states[3][0, 0])


def test_a_long_sentence_is_read_to_its_end(encoder):
    words = open_encoder(encoder)
    start = ["а"] * 5 * tiny.WINDOW
    one, other = words([[*start, "и"]]).words, words([[*start, "в"]]).words
    assert not torch.allclose(one[-2], other[-2])
    assert torch.equal(one[0], other[0])


@pytest.mark.parametrize(
    "family",
    ["XLMRobertaConfig", "DistilBertConfig", "ElectraConfig", "AlbertConfig", "DebertaV2Config"],
)
def test_other_families_train_and_parse_past_their_length(train, tmp_path, family):
    parser = train(encoder=tiny.make_encoder(tmp_path, getattr(transformers, family)))
    assert len(parser.parse(["книгата"] * 40)) == 40


def test_config_json_does_not_choose_the_attention_code(tmp_path):
    config = tiny.make_encoder(tmp_path) / "config.json"
    edit = {"_attn_implementation_internal": "someone/kernel", "auto_map": {"AutoModel": "x.Y"}}
    config.write_text(json.dumps(json.loads(config.read_text()) | edit))
    assert open_encoder(tmp_path).transformer.config._attn_implementation == "sdpa"


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_encoder_is_refused(tmp_path, file):
    path = tiny.make_encoder(tmp_path) / file
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(treeling.ModelError, match="cannot be loaded"):
        open_encoder(tmp_path)


def test_a_model_that_is_not_bert_like_is_refused(tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(treeling.ModelError, match="not BERT-like"):
        open_encoder(tmp_path)


def test_only_debertas_code_is_imported_with_torch_patched(encoder, monkeypatch):
    monkeypatch.setattr("treeling.model.encoder.loading.patch", None)
    assert open_encoder(encoder).size


def test_x_mod_needs_a_language(train, tmp_path):
    tiny.make_encoder(tmp_path, transformers.XmodConfig)
    with pytest.raises(treeling.ModelError, match=r"X-MOD.*default_language"):
        train(encoder=tmp_path)
    tiny.make_encoder(tmp_path, transformers.XmodConfig, default_language="en_XX")
    assert len(train(encoder=tmp_path).parse(["Той", "спи"])) == 2


def test_an_encoder_may_have_only_a_sentencepiece_model(train, tmp_path):
    tiny.make_encoder(tmp_path, transformers.DebertaV2Config, vocab_size=200)
    for name in ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"):
        (tmp_path / name).unlink()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(" ".join(each.forms) for each in treeling.corpus.read(tiny.TRAIN)),
        model_prefix=tmp_path / "spm",
        vocab_size=80,
        minloglevel=2,
    )
    tokenizer = train(encoder=tmp_path).model.network.encoder.tokenizer
    assert tokenizer.unknown_id not in tokenizer.split(["котката"])[0]
    (tmp_path / "tokenizer.json").write_text("{")
    with pytest.raises(treeling.ModelError, match="cannot be loaded") as refusal:
        open_encoder(tmp_path)
    assert "protobuf" not in str(refusal.value)


@pytest.fixture
def latin_1_folder(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    return folder


def test_an_encoder_whose_path_is_not_utf8_is_refused(encoder, model, latin_1_folder, monkeypatch):
    shutil.copytree(encoder, latin_1_folder / "encoder")
    monkeypatch.chdir(latin_1_folder)
    for command in (["train", tiny.TRAIN, "-o", "new"], ["parse", tiny.TEST, "-m", model]):
        assert_refused(run_cli(*command, "--encoder", "encoder"), "caf", "not UTF-8")


def test_an_encoder_may_be_adapted_beside_an_output_that_is_not_utf8(encoder, raw, latin_1_folder):
    settings = tiny.ADAPT | {"training.epochs": 1, "calibration.folds": 0}
    options = {"recipe": "madx-va", "encoder": encoder, "raw": raw, "settings": settings}
    treeling.train(tiny.TRAIN, latin_1_folder / "model", **options)
    assert treeling.load(latin_1_folder / "model").model.network.encoder.spec.modules


@pytest.fixture
def dead_hub():
    """A loopback port that is ours and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_an_unreachable_encoder_gives_one_paragraph_and_no_output(tmp_path, dead_hub):
    arguments = ["train", tiny.TRAIN, "-o", tmp_path / "model", "--encoder", "absent/encoder"]
    # The Hub's client would wait 23 seconds between its retries.
    no_waiting = "import time; time.sleep = lambda _: None; import treeling.__main__"
    result = subprocess.run(
        [sys.executable, "-c", no_waiting, *arguments],
        env=os.environ | {"HF_ENDPOINT": dead_hub},
        capture_output=True,
        encoding="utf-8",
    )
    assert_refused(result, "absent/encoder", "connection")
    assert len(result.stderr.splitlines()) <= 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", [XLM_R, MBERT])
def test_real_encoders_learn_the_example_and_then_work_offline(tmp_path, dead_hub, name):
    model, output = tmp_path / "model", tmp_path / "parsed.conllu"
    parser = treeling.train(
        tiny.TRAIN, model, encoder=name, settings={"training.steps": 80, "calibration.folds": 0}
    )
    parser.parse_file(tiny.TEST, output)
    scores = treeling.evaluate(tiny.TEST, output)
    assert scores["UPOS"] > 85
    assert scores["LAS"] > 75
    assert violations(output) == ""
    again = run_cli("parse", tiny.TEST, "--model", model, HF_ENDPOINT=dead_hub)
    assert (again.stdout, again.stderr) == (output.read_text(encoding="utf-8"), "")
    tokenizer = parser.model.network.encoder.tokenizer
    pieces = tokenizer.split(["\ufffd", "\u200b", "<pad>", "[PAD]"])
    assert all(word and tokenizer.padding_id not in word for word in pieces)
    assert len(parser.parse(["непротивоконституционствувателствувайте"] * 60)) == 60
