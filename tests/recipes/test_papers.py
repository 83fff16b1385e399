"""The papers' recipes have the settings of the papers and of their authors' code."""

from importlib.resources import files

import pytest

from treeling.recipes import flatten, load_recipe, loading

SHIPPED = sorted(
    file.name.removesuffix(".toml")
    for file in files("treeling.recipes").iterdir()
    if file.name.endswith(".toml")
)
BARE_MBERT = {
    "encoder.name": "google-bert/bert-base-multilingual-cased",
    "encoder.depths": [1],
    "encoder.size": 0,
    "encoder.word_dropout": 0,
    "spelling.size": 0,
    "context.layers": 0,
    "context.tag_size": 0,
    "heads.distances": False,
    "training.start": "",
    "training.steps": 0,
    "training.batch_sentences": 32,
    "training.temperature": 1,
}
UDIFY = BARE_MBERT | {
    "encoder.script": "original",
    "encoder.pooling": "first",
    "encoder.fine_tune": True,
    "encoder.mix": True,
    "encoder.layer_dropout": 0.1,
    "encoder.piece_masking": 0.2,
    "encoder.inner_dropout": 0.15,
    "encoder.dropout": 0.5,
    "modules.task": False,
    "heads.columns": ["upos", "feats", "lemmas", "heads", "deprels"],
    "heads.arc_size": 768,
    "heads.relation_size": 256,
    "heads.root": "learned",
    "heads.subtypes": True,
    "heads.activation": "elu",
    "heads.shared_init": True,
    "heads.adaptive_softmax": True,
    "heads.dropout": 0.5,
    "heads.variational_dropout": True,
    "heads.label_smoothing": 0.03,
    "heads.smoothed_columns": ["upos", "xpos", "feats", "lemmas"],
    "heads.tagger_average": "sentence",
    "decoding.rules": False,
    "training.epochs": 80,
    "training.batch_words": 3200,
    "training.by_length": True,
    "training.learning_rate": 1e-3,
    "training.encoder_rate": 0.04,
    "training.frozen_epochs": 1,
    "training.schedule": "udify",
    "training.adam_betas": [0.9, 0.99],
    "training.weight_decay": 0.01,
    "training.max_gradient_norm": 5,
}
SCRIPTMIX = BARE_MBERT | {
    "encoder.script": "best",
    "encoder.pooling": "mean",
    "encoder.fine_tune": False,
    "encoder.mix": False,
    "encoder.int8": False,
    "encoder.dropout": 0.1,
    "modules.language": "fused",
    "modules.kind": "bottleneck",
    "modules.task": True,
    "modules.task_reduction": 16,
    "modules.fusion": "plus",
    "modules.fusion_penalty": 0.01,
    "heads.arc_size": 0,
    "heads.relation_size": 0,
    "heads.root": "start",
    "heads.dropout": 0,
    "heads.label_smoothing": 0,
    "heads.adaptive_softmax": False,
    "heads.tagger_average": "word",
    "decoding.rules": False,
    "training.epochs": 30,
    "training.by_length": False,
    "training.learning_rate": 5e-4,
    "training.encoder_rate": 1,
    "training.schedule": "linear",
    "training.warmup": 0,
    "training.adam_betas": [0.9, 0.999],
    "training.weight_decay": 0,
    "training.max_gradient_norm": 1,
    "raw.adapt": True,
    "raw.labelled_words": 0,
    "adapt.modules": ["original", "latin"],
    "adapt.new_pieces": [99, 300, 500, 1000, 3000],
    "adapt.reduction": 2,
    "adapt.steps": 50_000,
    "adapt.minutes": 0,
    "adapt.batch_blocks": 64,
    "adapt.block_length": 512,
    "adapt.mask_rate": 0.15,
    "adapt.learning_rate": 1e-4,
}
VA = {"encoder.script": "original", "modules.language": "original", "adapt.modules": ["original"]}
TL = {"encoder.script": "latin", "modules.language": "latin", "adapt.modules": ["latin"]}
DUAL = {"modules.language": "dual", "adapt.modules": ["dual"]}
ATTENTION = {"modules.fusion": "attention"}
UNIPELT = {"modules.kind": "unipelt"}
VARIANTS = {
    "adapterfusion": ATTENTION,
    "dual-script": DUAL,
    "madx-tl": TL,
    "madx-va": VA,
    "task-adapter": {"encoder.script": "original", "modules.language": "none", "adapt.modules": []},
    "unipelt-dual-script": DUAL | UNIPELT,
    "unipelt-tl": TL | UNIPELT,
    "unipelt-va": VA | UNIPELT,
    "unipeltfusion": ATTENTION | UNIPELT,
    "unipeltfusion-plus": UNIPELT,
}


def resolved(name):
    return dict(flatten(load_recipe(name).model_dump(mode="json")))


@pytest.mark.parametrize(("name", "paper"), [("udify", UDIFY), ("scriptmix", SCRIPTMIX)])
def test_a_recipe_has_its_papers_settings(name, paper):
    settings = resolved(name)
    assert {key: settings[key] for key in paper} == paper


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_differs_from_scriptmix_only_as_in_the_paper(name):
    assert resolved(name) == resolved("scriptmix") | VARIANTS[name]


def test_retuning_the_default_changes_no_other_shipped_recipe(monkeypatch):
    before = {name: resolved(name) for name in SHIPPED}
    read_toml = loading._read_toml

    def read_retuned(name):
        document = read_toml(name)
        if name == "quick":
            document["adapt"]["held_out_pieces"] += 1
        return document

    monkeypatch.setattr(loading, "_read_toml", read_retuned)
    assert [name for name in SHIPPED if resolved(name) != before[name]] == ["quick"]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_recipe_leaves_no_setting_to_the_code(name):
    assert loading._inherited_values(name).keys() == resolved(name).keys()
