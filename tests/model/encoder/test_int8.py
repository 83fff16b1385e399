import random
import subprocess
import sys

import pytest
import torch
from transformers import BertConfig, XLMRobertaConfig

import tiny
import treeling
from treeling import corpus
from treeling._util.files import cache_root
from treeling.model.encoder import int8
from treeling.model.encoder.transformer import TransformerEncoder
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


def test_the_pieces_are_the_same_and_the_vectors_near_the_exact_ones(words):
    in_floats = TransformerEncoder(words.spec, words.settings, words.module_settings)
    rounded, exact = (each(SENTENCES[:12]).words for each in (words, in_floats))
    assert torch.equal(words.signature(), in_floats.signature())
    error = ((rounded - exact) / exact.std(0)).square().mean().sqrt()
    assert 0 < error < 0.2

    # The prepared tokenizer cuts as the original does, whatever other words it is given.
    generator = random.Random(0)
    alphabets = ["aeinrst", "аеинст", "ئابىلر", "家人大\U00018800", "ﬁ①Ⅷ\u200b\x00 <>/s[SEP]▁"]
    forms = [form for sentence in SENTENCES for form in sentence] + ["<s>", "<mask>", "<unk>", ""]
    for letters in [*alphabets, "".join(alphabets)]:
        forms += [
            "".join(generator.choices(letters, k=generator.randint(1, 20))) for _ in range(300)
        ]
    expected = in_floats.tokenizer.split(forms)
    assert words.tokenizer.split(forms) == expected
    assert [words.tokenizer.split([form])[0] for form in forms[::10]] == expected[::10]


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


def test_a_prepared_encoder_parses_without_transformers(model):
    expected = treeling.load(model).parse("Иван спи.")[0].serialize()
    script = (
        "import sys, treeling\n"
        "parsed = treeling.load(sys.argv[1]).parse('Иван спи.')\n"
        "assert not {'transformers', 'matplotlib'} & set(sys.modules)\n"
        "sys.stdout.buffer.write(parsed[0].serialize().encode())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, model]).decode() == expected


def test_a_damaged_or_outdated_preparation_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("TREELING_CACHE", str(tmp_path / "cache"))

    def vectors():
        return open_encoder(load_recipe(encoder=tmp_path / "encoder"))(SENTENCES[:2]).words

    (tmp_path / "encoder").mkdir()
    tiny.make_encoder(tmp_path / "encoder")
    first = vectors()
    [prepared] = (cache_root() / "encoders").iterdir()
    prepared.write_bytes(prepared.read_bytes()[:-100])
    assert torch.equal(vectors(), first)
    tiny.make_encoder(tmp_path / "encoder", seed=1)
    assert not torch.allclose(vectors(), first)


def test_a_broken_kernel_is_reported_and_passed_over(encoder, monkeypatch, caplog):
    monkeypatch.setattr(int8, "has_kernel", int8.has_kernel.__wrapped__)
    monkeypatch.setattr(int8, "_multiply", lambda *_: torch.zeros(2, 16))
    with caplog.at_level("INFO", "treeling"):
        assert not open_encoder(load_recipe(encoder=encoder)).is_int8
    assert "no 8-bit kernel" in caplog.text
