"""What a kustomization refers to. Kustomize fetches any URL without asking, so every field that loads is here."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from reslint.manifest.nodes import Mapping, Node, Scalar, Sequence, walk
from reslint.manifest.parse import ParseError, parse_file
from reslint.span import Span, Text

FileRole = Literal[
    "resource",
    "patch",
    "plugin",  # the configuration of a generator or a transformer, which may refer to further files
    "decryptor",  # the same, of one that only decrypts Secrets, and is left out of the build
    "data",  # what a generator, a replacement or the like reads
    "helm",  # the Chart.yaml or a values file of one of its `helmCharts`
]

_LISTS: dict[str, FileRole] = {
    **dict.fromkeys(("resources", "bases", "components"), "resource"),
    **dict.fromkeys(("generators", "transformers", "validators"), "plugin"),
    **dict.fromkeys(("crds", "configurations"), "data"),
    "patchesstrategicmerge": "patch",
}
_HOLDERS: dict[str, FileRole] = {
    **dict.fromkeys(("patches", "patchesjson6902"), "patch"),
    **dict.fromkeys(("replacements", "openapi", "configmapgenerator", "secretgenerator"), "data"),
}
_FILE_KEYS = ("path", "paths", "files", "envs", "env", "targetfilepath")
# The kinds of the plugins that only decrypt: ksops, SopsSecretGenerator and their like.
_DECRYPTOR = re.compile(r"sops|secret(?:s|generator)?$", re.I)
_REMOTE = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*:[:/]|[\w.-]+@[\w.-]+[:/]|(?:github|gitlab|bitbucket)\.\w+[/:])", re.I)


class Reference(NamedTuple):
    target: Text
    role: FileRole

    @property
    def is_remote(self) -> bool:
        return _REMOTE.match(self.target.value) is not None


class Kustomization(NamedTuple):
    path: str
    references: tuple[Reference, ...] = ()
    is_component: bool = False
    # The keys that it has, in lower case, and where.
    keys: dict[str, Span] = {}
    # Set if it cannot be read. It is then not built, since what it would load is unknown.
    error: ParseError | None = None
    namespace: str | None = None
    has_old_patches: bool = False


def _fields(node: Node) -> Iterator[tuple[str, Node]]:
    # Go matches field names whatever their case.
    return ((key.casefold(), value) for key, value in node.values.items()) if isinstance(node, Mapping) else iter(())


def _items(node: Node) -> list[Node]:
    return node.items if isinstance(node, Sequence) else [node]


def _strings(node: Node) -> Iterator[Text]:
    return (Text(str(item.data), item.span) for item in _items(node) if isinstance(item, Scalar) and item.data)


def is_inline(text: str) -> bool:
    return ("\n" in text.strip() or text.lstrip().startswith("{")) and not _REMOTE.match(text)


def _files_in(holder: Node, role: FileRole) -> Iterator[Reference]:
    for key, value in _fields(holder):
        for text, span in _strings(value) if key in _FILE_KEYS else ():
            if key != "paths" or not is_inline(text):
                # A generator's file may be given a key: `key=path`.
                yield Reference(Text(text.partition("=")[2] or text if key == "files" else text, span), role)


def plugin_references(text: str, path: str, at: Span | None = None) -> list[Reference]:
    """The files that built-in generators and transformers load. `at` is the place of an inline one.

    Raises `ParseError`.
    """
    found: list[Reference] = []
    for root, _ in parse_file(text, path):
        for steps, node in walk(root) if root else ():
            # Elsewhere, `path` names a field and no file.
            if not steps or str(steps[-2:][0]).casefold() in ("replacements", "items"):
                kind = node.text("kind") if isinstance(node, Mapping) else ""
                found += _files_in(node, "patch" if "Patch" in kind else "data")
    return [Reference(Text(target.value, at or target.span), role) for target, role in found]


def only_decrypts(text: str) -> bool:
    """Whether a plugin's configuration is that of a program which makes Secrets from encrypted files."""
    try:
        roots = [parsed.root for parsed in parse_file(text, "") if parsed.root]
    except ParseError:
        return False
    return bool(roots) and all(
        isinstance(root, Mapping) and root.text("apiVersion") != "builtin" and _DECRYPTOR.search(root.text("kind"))
        for root in roots
    )


def names_an_address(text: str, *, is_kustomization: bool) -> bool:
    """Raises `ParseError`."""
    kustomization = _read(text, "") if is_kustomization else Kustomization("", tuple(plugin_references(text, "")))
    return kustomization is not None and any(reference.is_remote for reference in kustomization.references)


def chart_folders(kustomization: Mapping, chart: Mapping) -> list[str]:
    """Where Kustomize looks for one of its `helmCharts`, relative to the kustomization."""
    home, name = kustomization.mapping("helmGlobals").text("chartHome") or "charts", chart.text("name")
    if chart.text("repo") and chart.text("version"):
        return [f"{home}/{name}-{chart.text('version')}/{name}"]
    return [f"{home}/{name}"]


def _helm_references(kustomization: Mapping) -> Iterator[Reference]:
    for chart in kustomization.mappings("helmCharts"):
        manifests = (Text(f"{folder}/Chart.yaml", chart.head) for folder in chart_folders(kustomization, chart))
        files = (*filter(None, [chart.located("valuesFile")]), *chart.texts("additionalValuesFiles"))
        yield from (Reference(target, "helm") for target in (*manifests, *files))


def read_kustomization(text: str, path: str) -> Kustomization | None:
    """None for a Flux object in a file of this name."""
    try:
        return _read(text, path)
    except ParseError as error:
        return Kustomization(path, error=error)


def _read(text: str, path: str) -> Kustomization | None:
    roots = [parsed.root for parsed in parse_file(text, path) if isinstance(parsed.root, Mapping)]
    if roots and roots[0].text("apiVersion").startswith("kustomize.toolkit.fluxcd.io"):
        return None
    references = [reference for root in roots for reference in _helm_references(root)]
    has_old_patches = False
    for key, value in (field for root in roots for field in _fields(root)):
        if key in _LISTS:
            for target in _strings(value):
                if _LISTS[key] not in ("patch", "plugin") or not is_inline(target.value):
                    references.append(Reference(target, _LISTS[key]))
                elif _LISTS[key] == "plugin" and only_decrypts(target.value):
                    references.append(Reference(target, "decryptor"))
                elif _LISTS[key] == "plugin":
                    # Kustomize takes what does not parse as objects for a folder.
                    if "/../" in target.value:
                        raise ParseError("an inline generator or transformer names a parent folder", target.span)
                    references += plugin_references(target.value, path, target.span)
        elif key in _HOLDERS:
            references += (found for item in _items(value) for found in _files_in(item, _HOLDERS[key]))
            # Once, `patches` was a list of paths.
            for target in _strings(value) if key == "patches" else ():
                has_old_patches = True
                references += [] if is_inline(target.value) else [Reference(target, "patch")]
    keys = {key.casefold(): node.span for root in roots for key, node in root.keys.items() if root.get(key)}
    is_component = any(root.text("kind") == "Component" for root in roots)
    namespace = next(filter(None, (root.text("namespace") for root in roots)), None)
    return Kustomization(
        path, tuple(references), is_component, keys, namespace=namespace, has_old_patches=has_old_patches
    )
