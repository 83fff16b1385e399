"""Encoders on the Hugging Face Hub, which a stand-in plays without any socket."""

import hashlib
import io
import json
import re
import time
from importlib import resources

import huggingface_hub
import pytest
import requests
from huggingface_hub import constants
from transformers.utils import hub as transformers_hub

import tiny
import treeling
from treeling.adapt import adapt
from treeling.model.encoder.names import SHIPPED_COMMITS, is_same_base
from treeling.model.encoder.spec import EncoderSpec
from treeling.recipes import load_recipe

OLD, NEW = "a" * 40, "b" * 40
XLM_R = "FacebookAI/xlm-roberta-base"


class Hub(requests.adapters.BaseAdapter):
    """Every repository has the same commits. `failure` is an error, or a status and its code."""

    def __init__(self, commits):
        self.commits, self.refs, self.failure = commits, {"main": OLD, "v1": OLD}, None
        self.n_requests = 0

    def send(self, request, **options):
        self.n_requests += 1
        if isinstance(self.failure, Exception):
            raise self.failure
        response = requests.Response()
        response.request, response.url, body = request, request.url, b""
        response.status_code, code = self.failure or (404, "EntryNotFound")
        if not self.failure and (asked := re.search("/resolve/(.+?)/(.+)", request.url)):
            commit = self.refs.get(asked[1], asked[1])
            if commit not in self.commits:
                code = "RevisionNotFound"
            else:
                response.headers["X-Repo-Commit"] = commit
                if (file := self.commits[commit] / asked[2]).exists():
                    response.status_code, code, body = 200, "", file.read_bytes()
        response.headers["X-Error-Code"] = code
        response.headers["ETag"] = hashlib.sha256(body).hexdigest()
        response.headers["Content-Length"] = str(len(body))
        response.raw = io.BytesIO(body)
        return response

    def close(self):
        pass


@pytest.fixture(scope="module")
def retrained(tmp_path_factory):
    return tiny.make_encoder(tmp_path_factory.mktemp("retrained"), seed=1)


@pytest.fixture
def use_cache(tmp_path, monkeypatch):
    def use_cache(name, for_transformers=None):
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / name))
        place = str(tmp_path / (for_transformers or name))
        monkeypatch.setattr(transformers_hub, "TRANSFORMERS_CACHE", place)

    return use_cache


@pytest.fixture
def hub(encoder, retrained, use_cache, monkeypatch):
    hub = Hub({OLD: encoder, NEW: retrained, SHIPPED_COMMITS[XLM_R]: encoder})

    def make_session():
        session = requests.Session()
        session.adapters = {"": hub}
        return session

    use_cache("cache")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between retries
    huggingface_hub.configure_http_backend(make_session)
    yield hub
    huggingface_hub.configure_http_backend()


@pytest.mark.parametrize("name", ["lab/tiny", "lab/tiny@v1", f"lab/tiny@{OLD}"])
def test_a_model_outlives_a_change_upstream(hub, use_cache, train, tmp_path, name):
    expected = train(output=tmp_path / "model", encoder=name).parse(["Той", "спи"])
    manifest = json.loads((tmp_path / "model/model.json").read_bytes())
    assert manifest["recipe"]["encoder"]["name"] == f"lab/tiny@{OLD}"
    hub.refs = {"main": NEW, "v1": NEW}
    use_cache("another machine")
    assert treeling.load(tmp_path / "model").parse(["Той", "спи"]) == expected
    with pytest.raises(treeling.ModelError, match="not the one"):
        treeling.load(tmp_path / "model", encoder="lab/tiny@main")


def test_an_adapted_encoder_outlives_a_change_upstream(hub, use_cache, train, raw, tmp_path):
    adapt(raw, tmp_path / "adapted", encoder="lab/tiny", settings=tiny.ADAPT)
    hub.refs["main"] = NEW
    use_cache("another machine")
    assert train(encoder=tmp_path / "adapted").model.network.encoder.spec.base == f"lab/tiny@{OLD}"


def test_a_shipped_name_means_its_commit_in_a_stored_model_too(hub):
    hub.refs["main"] = NEW
    assert EncoderSpec(XLM_R).pinned().base == f"{XLM_R}@{SHIPPED_COMMITS[XLM_R]}"
    assert EncoderSpec.open(f"{XLM_R}@main").base == f"{XLM_R}@{NEW}"
    assert is_same_base(XLM_R, f"{XLM_R}@{SHIPPED_COMMITS[XLM_R]}")
    assert not is_same_base(XLM_R, f"{XLM_R}@{NEW}")
    assert is_same_base("lab/tiny", f"lab/tiny@{NEW}")
    assert not is_same_base("lab/tiny", "lab/other")


def test_every_shipped_recipe_names_a_pinned_encoder():
    recipes = resources.files("treeling.recipes").iterdir()
    names = [file.name.removesuffix(".toml") for file in recipes if file.name.endswith(".toml")]
    assert {load_recipe(name).encoder.name for name in names} == set(SHIPPED_COMMITS)


@pytest.mark.parametrize("name", ["lab/tiny", "lab/tiny@v1", XLM_R])
@pytest.mark.parametrize("for_transformers", [None, "elsewhere"])
def test_one_download_is_enough(hub, use_cache, train, tmp_path, name, for_transformers):
    use_cache("cache", for_transformers)
    first = train(output=tmp_path / "model", encoder=name).model.network.encoder.identity()
    hub.n_requests = 0
    for parser in (train(encoder=name), treeling.load(tmp_path / "model")):
        assert parser.model.network.encoder.identity() == first
    assert hub.n_requests == 0


def test_a_folder_does_not_pass_for_a_commit(hub, train, tmp_path, monkeypatch):
    tiny.make_encoder(tmp_path / "lab/tiny", seed=2)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(treeling.ModelError, match="has the same name"):
        train(encoder=f"lab/tiny@{OLD}")


@pytest.mark.parametrize("name", ["lab/tiny", f"lab/tiny@{OLD}", "model"])
@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ((401, "GatedRepo"), "is gated"),
        ((403, "GatedRepo"), "is gated"),
        ((429, ""), "limiting your requests"),
        ((401, "RepoNotFound"), "no such repository"),
        ((404, "RevisionNotFound"), "no such revision"),
        ((403, ""), "access is denied"),
        ((503, ""), "Try again later"),
        (requests.ConnectionError("refused"), "your connection"),
    ],
)
def test_a_refusal_by_the_hub_is_named(hub, train, name, failure, cause):
    hub.failure = failure
    with pytest.raises(treeling.ModelError, match=cause) as refusal:
        treeling.load("lab/model") if name == "model" else train(encoder=name)
    assert ("connection" in str(refusal.value)) == isinstance(failure, Exception)
