import contextlib
import os
import tempfile
import unittest
from pathlib import Path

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
    # `mktemp` would list the folders of all earlier tests to find a free number.
    caches = tmp_path_factory.getbasetemp() / "caches"
    caches.mkdir(exist_ok=True)
    monkeypatch.setenv("RESLINT_CACHE_DIR", tempfile.mkdtemp(dir=caches))


@pytest.fixture(scope="session", autouse=True)
def _skip_where_links_cannot_be_made(tmp_path_factory):
    """Windows lets only administrators and its developer mode make links."""

    def skip(*_arguments, **_options):
        # Unlike `pytest.skip`, this is an error that pytest itself passes over when it links its temporary folders.
        raise unittest.SkipTest("this user cannot make symbolic links")

    link = tmp_path_factory.mktemp("link") / "link"
    with contextlib.suppress(OSError):
        link.symlink_to(".")
    with pytest.MonkeyPatch.context() as patch:
        if not link.is_symlink():
            patch.setattr(Path, "symlink_to", skip)
            patch.setattr(os, "symlink", skip)
        yield


@pytest.fixture
def project(tmp_path, monkeypatch):
    path = tmp_path.resolve() / "project"
    path.mkdir()
    monkeypatch.chdir(path)
    return Project(path)


@pytest.fixture
def programs(tmp_path_factory, monkeypatch):
    return Programs(tmp_path_factory.mktemp("programs"), monkeypatch)
