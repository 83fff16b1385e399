import pytest

import treeling
from treeling.recipes import load_recipe, parse_assignment


def test_a_file_and_settings_change_only_what_they_name(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("[context]\r\nlayers = 1\r\nsize = 9\r\n", encoding="utf-8-sig")
    recipe = load_recipe(
        path, dict(map(parse_assignment, ["context.size=7", "encoder.name = a/b"]))
    )
    assert (recipe.context.layers, recipe.context.size, recipe.encoder.name) == (1, 7, "a/b")
    assert recipe.heads == load_recipe().heads


@pytest.mark.parametrize(
    "assignment",
    [
        "context.sise=3",
        "steps=3",
        "training.steps=-1",
        "heads.dropout=much",
        "training.steps",
        "heads.style=fancy",
    ],
)
def test_a_bad_setting_is_named(assignment):
    with pytest.raises(treeling.InputError, match=assignment.partition("=")[0]):
        load_recipe(settings=dict([parse_assignment(assignment)]))


def test_a_missing_or_malformed_recipe_is_refused(tmp_path):
    (tmp_path / "bad.toml").write_text("[context]\nsize = = 3")
    for name, message in [
        ("quack", "quick"),
        ("no.toml", "read"),
        (tmp_path / "bad.toml", "line 2"),
    ]:
        with pytest.raises(treeling.InputError, match=message):
            load_recipe(name)


def test_divergence_is_reported_and_saves_no_model(train, tmp_path):
    with pytest.raises(treeling.InputError, match="diverged"):
        train(output=tmp_path / "model", settings={"training.learning_rate": 1e20})
    assert not (tmp_path / "model").exists()


def test_a_style_stands_for_its_settings_and_yields_to_those_beside_it(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('[heads]\nshared_init = false\nstyle = "udify"')
    heads = load_recipe(path).heads
    assert (heads.activation, heads.adaptive_softmax, heads.shared_init) == ("elu", True, False)
    assert load_recipe(path, {"heads.style": "plain"}) == load_recipe()
    assert load_recipe("udify", {"heads.style": "udify"}) == load_recipe("udify")
