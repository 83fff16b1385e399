import dataclasses
import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import spacy
from huggingface_hub import ModelCard

import tiny
import treeling
import treeling.spacy_component
from support import assert_refused, run_cli
from treeling import corpus
from treeling.corpus import Segmenter


@pytest.fixture
def nlp(model):
    nlp = spacy.blank("xx")
    nlp.add_pipe("treeling", config={"model": str(model)})
    return nlp


def test_spacy_gets_the_parsers_annotation(nlp, parser, tmp_path):
    text = " Иван пие  чай.\n\nКотката спи под масата."
    nlp.to_disk(tmp_path)
    empty, doc = spacy.load(tmp_path).pipe(["", text])
    assert (empty.text, doc.text) == ("", text)
    for span, sentence in zip(doc.sents, parser.parse(text), strict=True):
        tokens = [token for token in span if not token.is_space]
        heads = [0 if token.dep_ == "ROOT" else tokens.index(token.head) + 1 for token in tokens]
        assert heads == [word["head"] for word in sentence]
        assert [(t.text, t.pos_, t.lemma_, t.dep_.lower(), t.morph.to_dict()) for t in tokens] == [
            (w["form"], w["upos"], w["lemma"], w["deprel"], w["feats"] or {}) for w in sentence
        ]


def test_spacy_keeps_given_sentences_and_whole_multiword_tokens(nlp):
    split = corpus.Sentence("\n".join(row + "\t_" * 8 for row in ("1-2\tчая", "1\tчай", "2\tа")))
    parser = nlp.get_pipe("treeling").parser
    parser.model = dataclasses.replace(parser.model, segmenter=Segmenter.learn([split]))
    words = ["Иван", "пие", "чая", "Мария", "спи"]
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words, sent_starts=[True, False, False, True, False]))
    assert [[token.text for token in span] for span in doc.sents] == [words[:3], words[3:]]
    assert all(token.pos_ and token.dep_ for token in doc)
    assert (
        doc[2].lemma_ == nlp.get_pipe("treeling").parser.parse([*words[:2], "чай", "а"])[2]["lemma"]
    )


def test_the_model_card_has_data_recipe_and_scores(train, encoder, tmp_path):
    treebank = shutil.copy(tiny.TRAIN, tmp_path / "<b>mine.conllu")
    parser = train(treebank, tmp_path / "model", dev=tiny.TEST)
    card = ModelCard.load(tmp_path / "model" / "README.md")
    scores = treeling.evaluate(tiny.TEST, parser.annotate(corpus.read(tiny.TEST)))
    assert card.data.library_name == "treeling"
    assert r"| \<b\>mine.conllu | 32 |" in card.text
    assert f"| {scores['UAS']:.1f} | {scores['LAS']:.1f} |" in card.text
    assert "training.steps = 12" in card.text
    assert str(tmp_path) not in card.text
    assert str(encoder) not in card.text


@pytest.fixture
def hub(model):
    """A stand-in for the Hugging Face Hub that has one model, and notes the files asked for."""
    files = {path.name: path.read_bytes() for path in model.iterdir()} | {"code.py": b""}
    commit, asked = "a" * 40, set()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.rpartition("/")[2]
            listing = {
                "id": "lab/tiny",
                "sha": commit,
                "siblings": [{"rfilename": f} for f in files],
            }
            body = files.get(name, json.dumps(listing).encode())
            asked.update({name} & set(files))
            self.send_response(200 if "lab/tiny" in self.path else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_a_model_comes_from_the_hub_by_name(hub, model, tmp_path, monkeypatch):
    address, asked = hub
    monkeypatch.chdir(tmp_path)
    environment = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "cache"), "NO_PROXY": "*"}
    result = run_cli("parse", tiny.TEST, "--model", "lab/tiny", **environment)
    assert result.stdout == run_cli("parse", tiny.TEST, "--model", model).stdout != ""
    assert asked == {"model.json", "weights.safetensors"}
    assert_refused(
        run_cli("parse", tiny.TEST, "-m", "lab/other", **environment), "Hugging Face Hub"
    )
    (tmp_path / "lab").mkdir()
    with pytest.raises(treeling.ModelError, match="not a model: no such folder"):
        treeling.load("lab/tiny")
