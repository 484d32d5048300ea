import pytest
import pytest_asyncio

pytest.importorskip("pytest_lsp", reason="the server needs Python 3.11 or later")

from tests.server.support import Editor


@pytest_asyncio.fixture
async def editor(project):
    editor = Editor(project)
    yield editor
    await editor.client.shutdown_session()
    await editor.client.stop()
