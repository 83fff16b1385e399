"""Raw text, new pieces, and masked-language-model training."""

import json
import re
from collections import Counter

import pytest
import torch
import transformers

import tiny
import treeling
from support import assert_refused, run_cli
from treeling import corpus
from treeling.adapt import adapt, estimate_seconds
from treeling.adapt.raw import read_raw
from treeling.adapt.stages import MaskedLMStage, add_vocabulary
from treeling.adapt.vocabulary import choose_pieces, rank_pieces, unknown_rate
from treeling.model.encoder import masked_lm
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.recipes import load_recipe
from treeling.training.checkpoint import Checkpoint
from treeling.training.loop import fit


@pytest.fixture
def run(raw, encoder, tmp_path):
    def run(name="adapted", text=raw, settings=None, **options):
        options.setdefault("encoder", encoder)
        return adapt(text, tmp_path / name, settings=tiny.ADAPT | (settings or {}), **options)

    return run


@pytest.fixture(scope="module", params=["WordPiece", "SentencePiece"])
def any_encoder(request, tmp_path_factory):
    """With spare embedding rows, so that `vocab_size` is not the tokenizer's size."""
    folder = tmp_path_factory.mktemp("encoder")
    changes = {"vocab_size": 256, "initializer_range": 0.2}  # large enough for context to matter
    if request.param == "WordPiece":
        return tiny.make_encoder(folder, **changes)
    tokenizer = tiny.make_sentencepiece()
    return tiny.make_encoder(folder, transformers.XLMRobertaConfig, tokenizer=tokenizer, **changes)


def test_the_least_size_that_ends_the_unknowns_is_taken(raw, any_encoder):
    words, tokenizer = (
        Counter(raw.read_text(encoding="utf-8").split()),
        SubwordTokenizer.load(str(any_encoder)),
    )
    ranked = rank_pieces(words, tokenizer)
    rates = [unknown_rate(words, tokenizer.extended(ranked[:size])) for size in range(len(ranked))]
    enough = next(size for size, rate in enumerate(rates) if rate < 0.01)
    assert enough > 0
    assert choose_pieces(words, tokenizer, [enough + 9, enough - 1, enough]) == ranked[:enough]
    grown = tokenizer.extended(ranked)
    assert grown.size == tokenizer.size + len(ranked)
    assert tokenizer.pretrained.get_vocab().items() <= grown.pretrained.get_vocab().items()


def test_modules_lower_the_held_out_loss_and_new_pieces_reload(run, any_encoder, train, tmp_path):
    settings = {"adapt.steps": 200, "adapt.learning_rate": 0.003, "adapt.batch_blocks": 16}
    text = tiny.make_raw(tmp_path / "raw.txt", copies=100)  # too much to learn by heart
    losses = run(
        text=text, encoder=any_encoder, settings=settings | {"adapt.held_out_pieces": 4000}
    )
    assert list(losses) == ["rows", "original", "latin"]
    assert sum(before - after for before, after in list(losses.values())[1:]) > 0.02, losses
    parser = train(output=tmp_path / "model", encoder=tmp_path / "adapted")
    assert treeling.load(tmp_path / "model").parse(["кѫ"]) == parser.parse(["кѫ"])
    tokenizer = parser.model.network.encoder.tokenizer
    assert tokenizer.unknown_id not in tokenizer.split(["коткѫ"])[0]


@pytest.mark.parametrize(("module", "learns"), [(None, "rows"), ("latin", "latin")])
def test_a_stage_changes_nothing_else_in_the_encoder(adapted, raw, module, learns):
    recipe = load_recipe(settings=tiny.ADAPT)
    stage = MaskedLMStage(EncoderSpec.open(str(adapted())), module, read_raw(raw), recipe, 0)
    before = {name: weight.clone() for name, weight in stage.model.encoder.named_parameters()}
    fit(stage.training_job((4, float("inf"))), stage.settings, 0)
    for name, weight in stage.model.encoder.named_parameters():
        assert torch.equal(weight, before[name]) != (learns in name.split(".")), name


def test_the_loss_is_the_stock_models(raw, encoder):
    """With no new pieces and a module that starts as the identity, nothing may differ."""
    recipe, text = load_recipe(settings={"adapt.new_pieces": [0]}, encoder=encoder), read_raw(raw)
    stage = MaskedLMStage(add_vocabulary(text, recipe, 0), "original", text, recipe, 0)
    [(batch, _)] = next(stage.sampler.steps_from(0, stage.device))
    labels = torch.full_like(batch.pieces, -100).masked_scatter(batch.is_masked, batch.labels)
    stock = transformers.AutoModelForMaskedLM.from_pretrained(encoder)(batch.pieces, labels=labels)
    torch.testing.assert_close(stage.model(batch), stock.loss)
    torch.testing.assert_close(
        stage.model.log_probabilities(batch), stock.logits[batch.is_masked].log_softmax(-1)
    )


def test_samples_and_small_batches_add_up_to_the_whole_loss(adapted, raw, monkeypatch):
    def loss(batch_pieces, draws):
        recipe = load_recipe(settings=tiny.ADAPT | {"adapt.batch_pieces": batch_pieces})
        stage = MaskedLMStage(EncoderSpec.open(str(adapted())), "latin", read_raw(raw), recipe, 0)
        step = next(stage.sampler.steps_from(0, stage.device))
        with torch.no_grad():
            parts = [stage.model(batch) * share for batch, share in step * draws]
        return len(step), float(sum(parts)) / draws

    n_batches, whole = loss(10_000, 1)
    assert n_batches == 1
    assert loss(96, 1) == (2, pytest.approx(whole))
    monkeypatch.setattr(masked_lm, "UNUSED_SAMPLE", 16)
    assert loss(10_000, 20)[1] == pytest.approx(whole, abs=0.05)


def test_excluded_sentences_go_however_the_text_is_cut(raw, tmp_path):
    rows = ["1-2 Ушо", "1 У", "2 жо", "3 .", "4 Щом", "5 !"]
    cells = "\n".join(row.replace(" ", "\t") + "\t_" * 8 for row in rows)
    scored = corpus.Sentence(f"# text = Ушо. Щом!\n{cells}")
    (tmp_path / "more.txt").write_text("Ушо. Щом!", encoding="utf-8")
    assert {"Ушо", "Щом"} <= set(read_raw([raw, tmp_path]).words)
    assert read_raw([raw, tmp_path], [scored]).digest() == read_raw(raw).digest()


def test_a_dual_module_is_twice_the_size_and_reads_both_scripts_equally(adapted, raw):
    source = EncoderSpec.open(str(adapted()))
    sizes = Counter()
    for name, weight in source.weights.items():
        sizes[name.partition("/")[0]] += weight.numel()
    assert sizes["dual"] == pytest.approx(2 * sizes["latin"], rel=0.05)
    stage = MaskedLMStage(source, "dual", read_raw(raw), load_recipe(settings=tiny.ADAPT), 0)
    [(batch, _)] = next(stage.sampler.steps_from(0, stage.device))
    blocks = stage.sampler.tokenizer.pretrained.batch_decode(batch.pieces, skip_special_tokens=True)
    is_cyrillic = [len(re.findall("[а-я]", b)) > len(re.findall("[a-z]", b)) for b in blocks]
    assert is_cyrillic == [True, True, False, False]


def test_a_stopped_run_resumes_to_the_same_encoder(run, tmp_path, monkeypatch):
    def save_and_stop(self, model, optimizer, progress):
        save(self, model, optimizer, progress)
        if self.path.stem == "original" and progress.step == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(masked_lm, "UNUSED_SAMPLE", 8)  # so that a step draws random numbers
    save, noisy = Checkpoint.save, {"adapt.encoder_dropout": True}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_and_stop)
        run(settings=noisy | {"adapt.checkpoint_seconds": 0, "training.steps": 5})
    assert run(settings=noisy, resume=True) == run("unbroken", settings=noisy)
    for file in ("weights.safetensors", "encoder.json"):
        assert (tmp_path / "adapted" / file).read_bytes() == (
            tmp_path / "unbroken" / file
        ).read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {"adapted", "unbroken"}


def test_a_time_budget_ends_a_run_and_bounds_its_estimate(run, raw, encoder):
    endless = {"adapt.steps": 10**9, "adapt.minutes": 0.005}
    assert len(run(settings=endless)) == 3
    assert estimate_seconds(raw, encoder=encoder, settings=endless) == pytest.approx(0.3)


def test_a_dry_run_writes_nothing(raw, encoder, tmp_path):
    options = ["--encoder", encoder, "--recipe", "scriptmix", "--dry-run"]
    result = run_cli("adapt", raw, "-o", tmp_path / "adapted", *options)
    assert re.fullmatch(r"Adapting would take about \d+ (minutes|hours|days)\.\n", result.stdout)
    assert list(tmp_path.iterdir()) == []


def test_wikiextractors_output_reads_as_its_text(raw, tmp_path):
    lines = raw.read_text(encoding="utf-8").split("\n")
    (tmp_path / "AA").mkdir()
    document = '<doc id="1" url="https://example.org/?curid=1" title="T">\n{}\n</doc>\n'
    (tmp_path / "AA/wiki_00").write_text(document.format("\n".join(lines[:99])), encoding="utf-8")
    (tmp_path / "AA/wiki_01").write_text(json.dumps({"id": "2", "text": "\n".join(lines[99:])}))
    assert read_raw(tmp_path).digest() == read_raw(raw).digest()


def test_too_little_text_is_refused_before_the_encoder_is_touched(tmp_path):
    (tmp_path / "little.txt").write_text("Едно и също.\n" * 1000, encoding="utf-8")
    result = run_cli(
        "adapt", tmp_path / "little.txt", "-o", tmp_path / "out", "--encoder", "./absent"
    )
    assert_refused(result, "too little raw text", "1 different sentences")


def test_a_scheme_for_another_script_is_refused_before_the_encoder_is_touched(run, tmp_path):
    with pytest.raises(treeling.InputError, match=r"scheme am .* mostly Cyrillic"):
        run(encoder="./absent", settings={"adapt.scheme": "am"})
    assert list(tmp_path.iterdir()) == []


def test_a_changed_base_is_noticed(run, train, tmp_path):
    run(encoder=tiny.make_encoder(tmp_path / "base"))
    tiny.make_encoder(tmp_path / "base", seed=1)
    with pytest.raises(treeling.ModelError, match="not the one that was adapted"):
        train(encoder=tmp_path / "adapted")


def test_the_held_out_loss_is_logged_as_often_as_asked(run, caplog):
    settings = {
        "adapt.modules": ["latin"],
        "adapt.row_share": 0,
        "adapt.steps": 4,
        "adapt.validations": 2,
    }
    with caplog.at_level("INFO", "treeling"):
        run(settings=settings)
    assert re.findall(r"loss [\d.]+ after (\d) steps", caplog.text) == ["2", "4"]
