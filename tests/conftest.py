import os
from functools import cache

import pytest
from hypothesis import settings

import treeling

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

if "PYTEST_XDIST_WORKER" in os.environ:  # the workers fill the processors already
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TREELING_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny BERT."""
    import tiny

    return tiny.make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def train(encoder):
    """`treeling.train` on the tiny encoder. `settings` add to the tiny ones."""
    import tiny

    def train(treebanks=tiny.TRAIN, output=None, settings=None, **options):
        options.setdefault("encoder", encoder)
        return treeling.train(
            treebanks, output, settings=tiny.SETTINGS | (settings or {}), **options
        )

    return train


@pytest.fixture(scope="session")
def model(train, tmp_path_factory):
    """The folder of a tiny model that has learned the example data."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    train(output=folder, settings={"training.steps": 150, "training.learning_rate": 0.02})
    return folder


@pytest.fixture(scope="session")
def parser(model):
    return treeling.load(model)


@pytest.fixture(scope="session")
def raw(tmp_path_factory):
    import tiny

    return tiny.make_raw(tmp_path_factory.mktemp("raw") / "raw.txt")


@pytest.fixture(scope="session")
def adapted(raw, encoder, tmp_path_factory):
    """The folder of a tiny encoder with all three language modules of a kind."""
    import tiny
    from treeling.adapt import adapt

    @cache
    def adapted(kind="bottleneck"):
        folder = tmp_path_factory.mktemp("adapted") / kind
        settings = {"adapt.modules": ["latin", "dual", "original"], "modules.kind": kind}
        adapt(raw, folder, recipe="scriptmix", encoder=encoder, settings=tiny.ADAPT | settings)
        return folder

    return adapted
