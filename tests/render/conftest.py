import pytest

from tests.render.support import Programs


@pytest.fixture
def programs(tmp_path_factory, monkeypatch):
    return Programs(tmp_path_factory.mktemp("programs"), monkeypatch)
