import os
import shutil

import pytest

from tests.integration.support import PreCommit
from tests.support import ROOT, Project

RELEASED = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".pre-commit-hooks.yaml", "action.yml", "action.sh")


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A repository with the working tree's reslint committed, so that uncommitted changes are tested too."""
    copy = Project(tmp_path_factory.mktemp("release"))
    for name in RELEASED:
        shutil.copy(ROOT / name, copy.path)
    for name in ("reslint", "rules"):
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    with pytest.MonkeyPatch.context() as patch:
        # Under a git hook, these would point at the real repository.
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            patch.delenv(name)
        copy.commit()
    return copy


@pytest.fixture(scope="session")
def _pre_commit_home(tmp_path_factory):
    return tmp_path_factory.mktemp("pre-commit")


@pytest.fixture
def pre_commit(project, release, _pre_commit_home):
    """The hooks' environment is slow to build, so the tests share one."""
    return PreCommit(project, release, _pre_commit_home)
