import random

import pytest
import torch
from transformers import BertConfig, XLMRobertaConfig

import tiny
import treeling
from treeling import corpus
from treeling.model.network import open_encoder
from treeling.recipes import load_recipe

SENTENCES = [sentence.forms for sentence in corpus.read(tiny.TRAIN)] + [["да"] * 90]

# Only the processor may excuse these tests. A kernel that torch has dropped must fail them.
pytestmark = pytest.mark.skipif(
    not torch.backends.cpu.get_cpu_capability().startswith("AVX"),
    reason="this processor has no 8-bit kernels",
)


@pytest.fixture(scope="module", params=["bert", "xlm-roberta", "real"])
def words(request, tmp_path_factory):
    folder, family = tmp_path_factory.mktemp("int8"), {"bert": BertConfig}
    name = None
    if request.param != "real":
        name = tiny.make_encoder(folder, family.get(request.param, XLMRobertaConfig))
    words = open_encoder(load_recipe(encoder=name))
    assert words.is_int8
    return words


def test_vectors_are_near_the_exact_ones(words):
    rounded, exact = (words(SENTENCES[:12], exact=choice).words for choice in (False, True))
    error = ((rounded - exact) / exact.std(0)).square().mean().sqrt()
    assert 0 < error < 0.2


def test_a_sentences_vectors_have_the_same_bits_in_any_company(words):
    together = words(SENTENCES).words.split([*map(len, SENTENCES)])
    generator = random.Random(0)
    for size in (1, 1, 2, 7):
        chosen = generator.sample(range(len(SENTENCES)), size)
        vectors = words([SENTENCES[i] for i in chosen]).words
        assert torch.equal(vectors, torch.cat([together[i] for i in chosen]))


def test_the_cache_tells_them_from_exact_vectors(encoder):
    rounded, exact = (
        open_encoder(load_recipe(settings={"encoder.int8": choice}, encoder=encoder))
        for choice in (True, False)
    )
    assert rounded.identity() != exact.identity()


def test_a_model_with_the_default_settings_parses_in_int8(model):
    parser = treeling.load(model)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        list(parser.parse("Иван спи."))
    assert "onednn::qlinear_pointwise" in {event.name for event in profile.events()}
