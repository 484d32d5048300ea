"""From the text of a file to its manifests."""

import re
from collections.abc import Iterator
from typing import Literal

from reslint.kube.objects import Meta
from reslint.manifest import kinds
from reslint.manifest.documents import Document, sniff_kinds, split_documents
from reslint.manifest.fragments import find_blocks, literal_blocks
from reslint.manifest.misplaced import find_stray_containers
from reslint.manifest.nodes import Mapping, Place
from reslint.manifest.parse import LimitError, Parsed, ParseError, check_syntax, parse
from reslint.manifest.placeholders import template_syntax, ytt_annotation
from reslint.manifest.pods import is_complete
from reslint.manifest.policies import CLUSTER_WIDE_KINDS, CONTEXT_KINDS, CONTEXT_READERS
from reslint.manifest.quantities import Reading
from reslint.manifest.records import Flaw, Manifest, unreadable
from reslint.manifest.workloads import check_shape, find_templates, read_workload
from reslint.settings import WorkloadKind
from reslint.span import Span

# plain: a file that is applied as it is. rendered: a renderer's output, where nothing is a patch or a
# template. patch, values: a file whose values alone are checked. context: only policies and the like.
# template: a chart's template, of which only the blocks that are written out in full can be read.
Mode = Literal["plain", "rendered", "patch", "values", "context", "template"]

KUSTOMIZE_ORIGIN = "config.kubernetes.io/origin"
_BARE_POD_SPEC = re.compile(r"(?:\A|\n)containers:[ \t]*\n")
_TYPE_KEY = re.compile(r"(?:\A|\n)[ \t]{0,8}(kind|apiVersion)\b", re.I)
# Above this, a list's items are read one by one and let go.
_LONG_DOCUMENT = 500_000
_POD_SPEC_FIELDS = frozenset(
    {"containers", "initContainers", "volumes", "restartPolicy", "serviceAccountName", "nodeSelector"}
    | {"tolerations", "affinity", "securityContext", "imagePullSecrets", "terminationGracePeriodSeconds"}
)


def mentions_resources(text: str) -> bool:
    return "ontainers" in text or "equests" in text or "imits" in text


class ManifestReader:
    def __init__(self, custom_kinds: tuple[WorkloadKind, ...] = ()) -> None:
        self._kinds = {(kind.group, kind.kind): kind for kind in (*kinds.WORKLOAD_KINDS, *custom_kinds)}
        self._parsed_kinds = CONTEXT_KINDS | {kind for _, kind in self._kinds}
        built_in = (kind for group, kind in self._kinds if group == kinds.BUILT_IN)
        self._built_in_kinds = {kind.lower(): kind for kind in (*built_in, "LimitRange", "ResourceQuota")}

    def read(self, text: str, path: str, mode: Mode = "plain") -> list[Manifest]:
        return [found for document in split_documents(text) for found in self.read_document(document, path, mode)]

    def read_document(self, document: Document, path: str, mode: Mode = "plain") -> list[Manifest]:
        try:
            return list(self._read(document, path, mode))
        except Exception as error:  # One document must not cost the others their check.
            cause = f"reslint failed on this document ({type(error).__name__}: {error})"
            return [unreadable(_line_span(path, document.line), cause, "please report this")]

    def _read(self, document: Document, path: str, mode: Mode) -> Iterator[Manifest]:
        text, place = document.text, Place(path, document.line)
        if mode == "template":
            yield Manifest(
                Meta("", "", span=_line_span(path, document.line)), blocks=tuple(literal_blocks(document, path))
            )
            return
        if document.bad_separator and (sniff_kinds(text) or sniff_kinds(document.bad_separator)):
            span = _line_span(path, document.line - 1)._replace(end_column=4)
            flaw = Flaw("syntax", span, "only a comment may follow `---` on its line")
            if "{{" not in document.bad_separator:
                yield Manifest(Meta("", "", span=span), flaws=(flaw,))
        found = sniff_kinds(text)
        if not found:
            if mode in ("patch", "values") or _BARE_POD_SPEC.search(text):
                yield from self._read_untyped(document, place, mode)
            elif mode == "plain" and _has_lost_its_type(text):
                yield from _untyped_workload(document, place)
            return
        if _is_bulk(found, text) or (mode == "context" and CONTEXT_KINDS.isdisjoint(found)):
            return
        is_relevant = not self._parsed_kinds.isdisjoint(found) or found[0].endswith("List") or mentions_resources(text)
        manifests: list[Manifest] = []

        def take(parsed: Parsed) -> bool:
            """Reads an object that names its own type."""
            root, duplicates = parsed
            if not (isinstance(root, Mapping) and root.text("kind") and root.text("apiVersion")):
                return False
            own = list(self._objects(root, document, mode))
            if duplicates:
                from reslint.manifest.duplicates import costly_duplicates

                first = own[0] if own else Manifest(_meta(root, root.text("kind"), "", document))
                own[:1] = [first._replace(flaws=(*first.flaws, *costly_duplicates(root, duplicates)))]
            manifests.extend(own)
            return True

        try:
            if is_relevant:
                take(parse(text, place, take if len(text) > _LONG_DOCUMENT else None))
            else:
                check_syntax(text, place)
        except ParseError as error:
            yield from _broken(document, found[0], error, mode)
            return
        index = ytt_annotation(text) if mode == "plain" else None
        yield from manifests if index is None else _template(document, path, found[0], index)

    def _read_untyped(self, document: Document, place: Place, mode: Mode) -> Iterator[Manifest]:
        """A JSON patch, a values file, or a pod spec with no object around it."""
        if "cpu" not in document.text and "memory" not in document.text:
            return
        try:
            root = parse(document.text, place).root
        except ParseError:
            return  # Whatever renders it says why.
        is_pod_spec = isinstance(root, Mapping) and root.values.keys() <= _POD_SPEC_FIELDS
        if root and (mode in ("patch", "values") or is_pod_spec):
            blocks = find_blocks(root, document, "values" if mode == "values" else "patch")
            yield Manifest(Meta("", "", span=_line_span(place.path, place.line)), blocks=tuple(blocks))

    def _objects(self, root: Mapping, document: Document, mode: Mode) -> Iterator[Manifest]:
        pending = [(root, root.text("kind"), root.text("apiVersion"))]
        while pending:
            node, kind, version = pending.pop()
            if "items" in node.values:
                pending += (
                    (item, item.text("kind") or kind.removesuffix("List"), item.text("apiVersion") or version)
                    for item in reversed(node.mappings("items"))
                )
            elif manifest := self._object(node, _meta(node, kind, version, document), document, mode):
                yield manifest

    def _object(self, root: Mapping, meta: Meta, document: Document, mode: Mode) -> Manifest | None:
        if meta.group.endswith(kinds.PATTERN_GROUPS):
            return None
        reading = Reading()
        if read_context := CONTEXT_READERS.get((meta.group, meta.kind)):
            context = read_context(root, meta, reading)
            if mode in ("patch", "values"):
                return Manifest(
                    meta,
                    blocks=tuple(
                        block._replace(reader="patch") for block in reading.blocks if block.reader == "policy"
                    ),
                )
            return Manifest(meta, (), context, tuple(reading.blocks), tuple(reading.flaws))
        kind = self._kinds.get((meta.group, meta.kind))
        # A custom resource's group has a dot, so one without is a built-in group or a slip of one.
        if kind is None and "." not in meta.group:
            kind = self._kinds.get((kinds.BUILT_IN, meta.kind))
            if kind is None and (meant := self._built_in_kinds.get(meta.kind.lower().removesuffix("s"))):
                cause = f"this was not checked: `{root.text('apiVersion')}` has no kind `{meta.kind}`"
                remedy = f"write `{meant}`" if meant != meta.kind else "check the `apiVersion`"
                reading.flaws.append(
                    Flaw("unreadable", root.span_of("kind") if root.get("kind") else meta.span, cause, remedy)
                )
        workloads, skip = [], set()
        if kind and mode in ("plain", "rendered"):
            check_shape(root, kind, reading)
            for template in find_templates(root, kind):
                spec = template.node.mapping("spec")
                if is_complete(spec) or (mode == "rendered" and spec.items("containers")):
                    skip.add(id(template.node))
                    if workload := read_workload(root, meta, kind, template, reading):
                        workloads.append(workload)
            if kind.group == kinds.BUILT_IN and not skip:
                reading.flaws += find_stray_containers(root, f"{kind.templates[0].template}.spec".lstrip("."))
        if not (kind and kind.group == kinds.BUILT_IN and skip):
            reading.blocks += find_blocks(root, document, "values" if mode == "values" else "patch", skip)
        if not kind and not reading.blocks and not reading.flaws:
            return None
        is_partial = kind is not None and not skip and not reading.flaws
        return Manifest(meta, tuple(workloads), None, tuple(reading.blocks), tuple(reading.flaws), is_partial)


def _is_bulk(found: list[str], text: str) -> bool:
    """CRDs and dashboards are most of a repository's bytes, and say nothing about its pods."""
    if found == ["CustomResourceDefinition"]:
        return True
    if found[0] == "CustomResourceDefinition":
        return text.lstrip().startswith("{")
    return found[0] in ("ConfigMap", "ConfigMapList", "GrafanaDashboard") and len(found) == 1 and '"panels' in text


def _has_lost_its_type(text: str) -> bool:
    """A workload in all but its `apiVersion` or its `kind`."""
    padded = "\n" + text
    return "containers:" in text and "\nspec:" in padded and "\nmetadata:" in padded and bool(_TYPE_KEY.search(text))


def _untyped_workload(document: Document, place: Place) -> Iterator[Manifest]:
    try:
        root = parse(document.text, place).root
    except ParseError as error:
        yield from _broken(document, "", error, "plain")
        return
    if isinstance(root, Mapping):
        missing = " and no ".join(f"`{key}`" for key in ("apiVersion", "kind") if not root.get(key))
        cause = f"this looks like a workload, and was not checked: it has no {missing or 'type that can be read'}"
        yield unreadable(next(iter(root.keys.values())).span, cause, "add it, or exclude the file")


def _line_span(path: str, line: int) -> Span:
    return Span(path, line, 1, line, 1)


def _meta(root: Mapping, kind: str, version: str, document: Document) -> Meta:
    metadata = root.mapping("metadata")
    name_key = "name" if metadata.text("name") else "generateName"
    name = metadata.text(name_key)
    annotations = metadata.mapping("annotations").entries()
    source = document.helm_source
    if origin := annotations.pop(KUSTOMIZE_ORIGIN, None):
        source = origin.value
    annotations.pop("kubectl.kubernetes.io/last-applied-configuration", None)
    return Meta(
        kind,
        name,
        None if kind in CLUSTER_WIDE_KINDS else metadata.text("namespace") or None,
        metadata.span_of(name_key) if name else next(iter(root.keys.values()), root).span,
        metadata.mapping("labels").entries(),
        annotations,
        version.rpartition("/")[0],
        source,
    )


def _broken(document: Document, kind: str, error: ParseError, mode: Mode) -> Iterator[Manifest]:
    path = error.span.path
    if isinstance(error, LimitError):
        yield unreadable(error.span, f"this document was not checked: {error.problem}")
        return
    index = None if mode == "rendered" else template_syntax(document.text, error.span.line - document.line)
    if index is None:
        meta = Meta(kind, "", span=error.span, source=document.helm_source)
        yield Manifest(meta, flaws=(Flaw("syntax", error.span, error.problem),))
    else:
        yield from _template(document, path, kind, index)


def _template(document: Document, path: str, kind: str, index: int) -> Iterator[Manifest]:
    text = document.text
    if mentions_resources(text) or kind in ("LimitRange", "ResourceQuota"):
        line, column = document.line + text.count("\n", 0, index), index - text.rfind("\n", 0, index)
        span = Span(path, line, column, line, column + 2)
        yield Manifest(Meta(kind, "", span=span), flaws=(Flaw("template", span, "this manifest is a template"),))
