"""The objects and the patches in the files of a build, each with the names by which it meets the others."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from reslint.manifest.cursors import root_cursor
from reslint.manifest.documents import Document, sniff_kinds, sniff_name, split_documents
from reslint.manifest.nodes import to_data
from reslint.render.kustomize.kustomization import is_inline
from reslint.render.kustomize.patches import identity
from reslint.settings import Settings
from reslint.workspace.paths import folder_of, join
from reslint.workspace.repository import Repository

# A name is a whole value, so whatever else may stand within one, such as a dot or a colon, does not end a word.
_WORD = re.compile(r"""[^\s"'\\,=\[\]{}]+""")
_COMMENT_LINE = re.compile(r"^ *#.*", re.M)
_PLAIN_NAMES = re.compile(r"[\w-]+(?:\|[\w-]+)*")
_CUSTOM_GROUP = re.compile(r"^apiVersion:.*\..*(?<!k8s\.io)/", re.M)
_NAMES_A_WORKLOAD = re.compile(r"argetRef|workloadRef|ownerReferences")
_RENAMES = re.compile(r"""allow(?:Name|Kind)Change|/(?:kind|metadata|metadata/name)(?![\w/])""", re.I)
_REPLACES_IDENTITY = re.compile(r'"/?(?:kind|metadata|metadata\.name)"')
# These change each object by itself, whichever others there are.
_SIMPLE_PLUGINS = {"LabelTransformer", "AnnotationsTransformer", "NamespaceTransformer", "ImageTagTransformer"}
_FILE_LISTS = ("resources", "bases", "components")
_PATCH_LISTS = ("patches", "patchesJson6902", "patchesStrategicMerge")
_GENERATORS = ("configMapGenerator", "secretGenerator")
_LABELS = ("labels", "commonLabels", "commonAnnotations")
# With any other field, such as `vars`, an object may depend on another in a way that its text does not show.
_KNOWN_FIELDS = {*_FILE_LISTS, *_PATCH_LISTS, *_GENERATORS, *_LABELS, "apiVersion", "kind", "metadata", "namespace"} | {
    *("namePrefix", "nameSuffix", "images", "replicas", "replacements", "transformers", "generatorOptions"),
    *("configurations", "crds", "openapi", "buildMetadata", "sortOptions"),
}


class Inseparable(Exception):
    """The text does not show which objects depend on which, so all have to be built together."""


class WrittenObject(NamedTuple):
    """A document of a file. The kind and the name are empty unless it is exactly one object."""

    kind: str
    name: str
    words: frozenset[str]
    # It may bear on a workload by naming it, as an autoscaler or an operator's object does.
    may_name_a_workload: bool


class Change(NamedTuple):
    """A patch, or an item of `replicas`."""

    # The field of the kustomization, and the position in it.
    entry: tuple[str, int]
    # The names of the objects that it may change, or None if it selects them in another way.
    names: tuple[str, ...] | None
    words: frozenset[str] = frozenset()
    # Set if Kustomize fails when there is no such object. Empty stands for any kind.
    required_kind: str | None = None
    # It changes which object is which, or which workload an object names.
    is_redirecting: bool = False
    # The file that holds it, with its position there.
    document: tuple[str, int] | None = None


class KustomizationParts(NamedTuple):
    changes: list[Change]
    # What its generators, labels and replacements may put into any object, or read from one.
    words: frozenset[str]
    # The file that each item of `resources` names.
    resources: list[str]
    prefix: str
    suffix: str
    namespace: str


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_COMMENT_LINE.sub("", text)))


class Parts:
    """Reads each file once, however many builds it is part of."""

    def __init__(self, repository: Repository, _settings: Settings) -> None:
        self._repository = repository
        self.objects: Callable[[str], list[WrittenObject]] = cache(self._objects)
        # Raises `Inseparable`.
        self.kustomization: Callable[[str], KustomizationParts] = cache(self._kustomization)

    def _objects(self, path: str) -> list[WrittenObject]:
        return list(map(_written_object, split_documents(self._repository.text_or_empty(path))))

    def _data(self, path: str) -> list[Any]:
        return [to_data(root.node) for root in self._repository.documents(path)]

    def _kustomization(self, path: str) -> KustomizationParts:
        try:
            [fields] = self._data(path)
            return self._parts_of(fields, folder_of(path))
        except (AttributeError, KeyError, TypeError, ValueError):  # Kustomize will say what is wrong with its shape.
            raise Inseparable from None

    def _parts_of(self, fields: dict[str, Any], folder: str) -> KustomizationParts:
        def items(key: str) -> list[Any]:
            return fields.get(key) or []

        if not fields.keys() <= _KNOWN_FIELDS:
            raise Inseparable
        for plugin in items("transformers"):
            kinds = {one.kind for one in self.objects(join(folder, plugin))}
            if not kinds or not kinds <= _SIMPLE_PLUGINS:
                raise Inseparable
        changes = [
            Change(("replicas", number), (str(item["name"]),), required_kind="")
            for number, item in enumerate(items("replicas"))
        ]
        for key in _PATCH_LISTS:
            for number, item in enumerate(items(key)):
                changes += self._changes_of((key, number), item, folder)
        sources = list(self._sources_of(items("replacements"), folder))
        return KustomizationParts(
            changes,
            words_in(json.dumps([sources, *map(items, (*_GENERATORS, *_LABELS))], ensure_ascii=False)),
            [join(folder, name) for name in items("resources")],
            *(str(fields.get(key) or "") for key in ("namePrefix", "nameSuffix", "namespace")),
        )

    def _changes_of(self, entry: tuple[str, int], item: Any, folder: str) -> Iterator[Change]:
        if isinstance(item, str):
            item = {"patch" if is_inline(item) else "path": item}
        file = join(folder, item["path"]) if item.get("path") else None
        text = self._repository.text_or_empty(file) if file else item["patch"]
        about = text + json.dumps(item.get("options"))
        is_redirecting = bool(_RENAMES.search(about) or _NAMES_A_WORKLOAD.search(about))
        if item.get("target"):
            pattern = str(item["target"].get("name") or "")
            names = tuple(pattern.split("|")) if _PLAIN_NAMES.fullmatch(pattern) else None
            yield Change(entry, names, words_in(text), is_redirecting=is_redirecting)
            return
        patches = self.objects(file) if file else list(map(_written_object, split_documents(text)))
        for number, patch in enumerate(patches):
            names = (patch.name,) if patch.name else None
            # The documents of an inline patch stay or go together, so each has the names of all among its words.
            words = patch.words if file else words_in(text)
            if patch.words:
                yield Change(entry, names, words, patch.kind, is_redirecting, (file, number) if file else None)

    def _sources_of(self, replacements: list[Any], folder: str) -> Iterator[str]:
        """The names of the objects that values are copied from."""
        for item in replacements:
            [written] = self._data(join(folder, item["path"])) if item.get("path") else [item]
            for replacement in written if isinstance(written, list) else [written]:
                fields = json.dumps([target.get("fieldPaths") or "metadata" for target in replacement["targets"]])
                if _REPLACES_IDENTITY.search(fields) or _NAMES_A_WORKLOAD.search(fields):
                    raise Inseparable
                yield str(replacement["source"]["name"])


def _written_object(document: Document) -> WrittenObject:
    text, kinds = document.text, sniff_kinds(document.text)
    kind, name = (kinds[0], sniff_name(text)) if len(kinds) == 1 else ("", "")
    if kinds and not name and (root := root_cursor(document, "")):
        kind, name = identity(root)
    if kind.endswith("List") or not name:
        kind = name = ""
    if kind == "CustomResourceDefinition":
        return WrittenObject(kind, name, frozenset(), may_name_a_workload=False)
    may_name_a_workload = bool(_NAMES_A_WORKLOAD.search(text) or _CUSTOM_GROUP.search(text))
    return WrittenObject(kind, name, words_in(text), may_name_a_workload)
