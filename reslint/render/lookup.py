"""Finding the ConfigMap, the source or the like that an object refers to."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from reslint.manifest.documents import Document, sniff_kinds, split_documents
from reslint.render.declarations import Declaration, declarations_in
from reslint.render.renderer import Workbench
from reslint.render.spec import Render
from reslint.workspace.paths import folders_above, is_within


class Catalog:
    """The objects of finished renders and of plain files. A document is parsed only when it is asked for."""

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        self._by_path: dict[str, dict[str, list[Document]]] = {}
        # For each environment: the path of each output or plain file in it, with the render if it is one.
        self._members: dict[str | None, dict[str, Render | None]] = defaultdict(dict)
        self._written: dict[str, list[str]] = {}

    def add(self, path: str, environment: str | None, render: Render | None) -> None:
        self._members[environment][path] = render

    # Each of these gives the objects of a kind, and those that take a word give only the ones that mention it.

    def documents(self, path: str, kind: str) -> list[Document]:
        if path not in self._by_path:
            kinds = self._by_path[path] = defaultdict(list)
            for document in split_documents(self.bench.text(path)):
                for found in set(sniff_kinds(document.text)):
                    kinds[found].append(document)
        return self._by_path[path].get(kind, [])

    def in_text(
        self, path: str, kind: str, word: str, environment: str | None = None, render: Render | None = None
    ) -> list[Declaration]:
        documents = (document for document in self.documents(path, kind) if word in document.text)
        return [one for one in declarations_in(documents, path, environment, render) if one.kind == kind]

    def in_environment(self, environment: str, kind: str, word: str) -> list[Declaration]:
        members = sorted(self._members[environment].items())
        return [one for path, render in members for one in self.in_text(path, kind, word, environment, render)]

    def as_written(self, kind: str, word: str) -> list[Declaration]:
        if kind not in self._written:
            self._written[kind] = self.bench.repository.mentioning([kind])
        return [one for path in self._written[kind] for one in self.in_text(path, kind, word)]

    def is_in_another_environment(self, file: str, environment: str | None) -> bool:
        return any(
            file in (render.renderer.applied_files if render else (path,))
            for name, members in self._members.items()
            if name not in (None, environment)
            for path, render in members.items()
        )


class Surroundings:
    """The look-ups of one attempt to resolve one object."""

    def __init__(self, catalog: Catalog, declaration: Declaration) -> None:
        self.bench = catalog.bench
        self._catalog = catalog
        self._declaration = declaration
        # The kinds and names that the environment does not have so far.
        self.missed: set[tuple[str, str]] = set()

    def find(self, kind: str, name: str, namespace: str | None) -> Declaration | None:
        if applied := self._applied(kind, name, namespace, lambda one: one.name == name):
            return applied[0]
        catalog, asker = self._catalog, self._declaration
        written = _in_namespace((one for one in catalog.as_written(kind, name) if one.name == name), namespace)
        if asker.environment:
            written = [one for one in written if not catalog.is_in_another_environment(one.file, asker.environment)]
        return _nearest(written, asker.file)

    def mentioning(self, kind: str, word: str, namespace: str | None) -> list[Declaration]:
        return self._applied(kind, word, namespace, lambda _: True)

    def _applied(
        self, kind: str, word: str, namespace: str | None, fits: Callable[[Declaration], bool]
    ) -> list[Declaration]:
        catalog, asker = self._catalog, self._declaration
        beside = catalog.in_text(asker.excerpt.file, kind, word, asker.environment, asker.render)
        found = _in_namespace(filter(fits, beside), namespace)
        if not found and asker.environment:
            found = _in_namespace(filter(fits, catalog.in_environment(asker.environment, kind, word)), namespace)
            if not found:
                self.missed.add((kind, word))
        return found


def _in_namespace(declarations: Iterable[Declaration], namespace: str | None) -> list[Declaration]:
    """Those in this namespace come before those where one of the two namespaces is not known."""
    fitting = [one for one in declarations if namespace is None or one.namespace in (None, namespace)]
    return sorted(fitting, key=lambda one: one.namespace != namespace)


def _nearest(declarations: list[Declaration], file: str) -> Declaration | None:
    """The one that shares the most folders with the file, unless another that differs from it is as near."""

    def nearness(declaration: Declaration) -> int:
        return sum(is_within(declaration.file, folder) for folder in folders_above(file))

    best = max(map(nearness, declarations), default=0)
    nearest = [one for one in declarations if nearness(one) == best]
    return nearest[0] if nearest and all(one.data == nearest[0].data for one in nearest) else None
