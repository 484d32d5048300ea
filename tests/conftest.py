import os

import pytest
from hypothesis import settings

from tests.render.support import Programs
from tests.support import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_")) or name in (
            "NO_COLOR",
            "FORCE_COLOR",
            "RESLINT_STORE_DIR",
            "CI",
            "TF_BUILD",
            "TEAMCITY_VERSION",
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("RESLINT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def project(tmp_path, monkeypatch):
    path = tmp_path.resolve() / "project"
    path.mkdir()
    monkeypatch.chdir(path)
    return Project(path)


@pytest.fixture
def programs(tmp_path_factory, monkeypatch):
    return Programs(tmp_path_factory.mktemp("programs"), monkeypatch)
