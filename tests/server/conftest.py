import pytest_asyncio

from tests.server.support import Editor


@pytest_asyncio.fixture
async def editor(project):
    editor = Editor(project)
    yield editor
    await editor.client.shutdown_session()
    await editor.client.stop()
