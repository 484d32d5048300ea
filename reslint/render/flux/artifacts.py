"""An ExternalArtifact that an ArtifactGenerator makes by copying folders of other sources."""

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
    """None unless the folder is a plain copy of one folder, with nothing copied into it or left out."""
    for generator in lookup.mentioning("ArtifactGenerator", artifact, namespace):
        spec = generator.node.mapping("spec")
        copies = [
            copy for one in spec.mappings("artifacts") if one.text("name") == artifact for copy in one.mappings("copy")
        ]
        bearing = [
            copy for copy in copies if is_within(path, _destination(copy)) or is_within(_destination(copy), path)
        ]
        if len(bearing) != 1 or bearing[0].get("exclude") or not is_within(path, _destination(bearing[0])):
            continue
        alias, folder = _source_folder(bearing[0])
        below = path if _destination(bearing[0]) == "." else path[len(_destination(bearing[0])) + 1 :]
        for source in spec.mappings("sources"):
            if source.text("alias") == alias and "*" not in folder:
                return Original(generator, source, join(folder, below))
    return None


def _source_folder(copy: Mapping) -> tuple[str, str]:
    alias, _, path = copy.text("from").removeprefix("@").partition("/")
    return alias, join(".", path.removesuffix("**"))


def _destination(copy: Mapping) -> str:
    """As with `cp`, `folder/**` copies what the folder holds, and `folder/` copies the folder itself."""
    target = join(".", copy.text("to").removeprefix("@artifact").lstrip("/"))
    is_put_inside = not copy.text("from").endswith("**") and copy.text("to").endswith("/")
    return join(target, name_of(_source_folder(copy)[1])) if is_put_inside else target
