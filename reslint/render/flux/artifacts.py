"""An ExternalArtifact that an ArtifactGenerator makes by copying folders of other sources."""

import posixpath
from typing import NamedTuple

from reslint.manifest.nodes import Mapping
from reslint.render.declarations import Declaration, Lookup
from reslint.workspace.paths import is_within, join, name_of


class Original(NamedTuple):
    """Where a folder of an artifact is copied from."""

    generator: Declaration
    source: Mapping
    path: str


def original_of(artifact: str, namespace: str | None, path: str, lookup: Lookup) -> Original | None:
    """None unless all that the folder holds is a plain copy of one folder."""
    for generator in lookup.mentioning("ArtifactGenerator", artifact, namespace):
        spec = generator.node.mapping("spec")
        own = (one for one in spec.mappings("artifacts") if one.text("name") == artifact)
        copies = [copy for one in own for copy in one.mappings("copy") if _overlap(path, _destination(copy))]
        if len(copies) != 1 or copies[0].get("exclude"):
            continue
        alias, folder = _source_folder(copies[0])
        destination = _destination(copies[0])
        # A folder that holds nothing but the copy applies what the copy does.
        below = posixpath.relpath(path, destination) if is_within(path, destination) else "."
        for source in spec.mappings("sources"):
            if source.text("alias") == alias and "*" not in folder:
                return Original(generator, source, join(folder, below))
    return None


def _overlap(one: str, other: str) -> bool:
    return is_within(one, other) or is_within(other, one)


def _source_folder(copy: Mapping) -> tuple[str, str]:
    alias, _, path = copy.text("from").removeprefix("@").partition("/")
    return alias, join(".", path.removesuffix("**"))


def _destination(copy: Mapping) -> str:
    """As with `cp`, `folder/**` copies what the folder holds, and `folder/` copies the folder itself."""
    target = join(".", copy.text("to").removeprefix("@artifact").lstrip("/"))
    is_put_inside = not copy.text("from").endswith("**") and copy.text("to").endswith("/")
    return join(target, name_of(_source_folder(copy)[1])) if is_put_inside else target
