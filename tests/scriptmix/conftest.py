from functools import cache

import pytest

import tiny
from treeling.adapt import adapt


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
