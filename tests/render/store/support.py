"""Archives, and the store of a scratch project."""

import io
import tarfile

from reslint.project import Options, Project
from reslint.render.store.lookup import Store


def archive(files):
    """A gzipped tar of these names and texts. A `TarInfo` in place of a text is added as it is."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for name, text in files.items():
            member = text if isinstance(text, tarfile.TarInfo) else tarfile.TarInfo(name)
            content = b"" if member is text else text.encode()
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return data.getvalue()


def packaged(name, version, more={}):  # noqa: B006 (never changed)
    return archive({f"{name}/Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: {version}\n", **more})


def open_store(**options):
    project = Project(["."], Options(**options))
    return Store(project.repository, project.settings), project.repository
