import itertools

import pytest

from tests.live.server import running

_numbers = itertools.count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture
def namespace(server):
    return server.namespace(f"test-{next(_numbers)}")
