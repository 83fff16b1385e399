import random
from functools import cache

import pytest

import tiny
from treeling import corpus
from treeling.adapt import adapt


@pytest.fixture(scope="session")
def raw(tmp_path_factory):
    """The example sentences with words swapped within their tags, and with a letter, ѫ for а,
    that the tiny tokenizer lacks."""
    generator, sentences = random.Random(0), list(corpus.read(tiny.TRAIN))
    words = [pair for s in sentences for pair in zip(s.upos, s.forms, strict=True)]
    lines = [
        " ".join(generator.choice([w for t, w in words if t == tag]) for tag in sentence.upos)
        for sentence in sentences * 12
    ]
    path = tmp_path_factory.mktemp("raw") / "raw.txt"
    path.write_text("\n".join(lines).replace("ка", "кѫ"), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def adapted(raw, encoder, tmp_path_factory):
    """The folder of a tiny encoder with all three language modules of a kind."""

    @cache
    def adapted(kind="bottleneck"):
        folder = tmp_path_factory.mktemp("adapted") / kind
        settings = {"adapt.modules": ["latin", "dual", "original"], "modules.kind": kind}
        adapt(raw, folder, recipe="scriptmix", encoder=encoder, settings=tiny.ADAPT | settings)
        return folder

    return adapted
