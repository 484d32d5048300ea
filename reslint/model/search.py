"""Loading what the named files are judged with, and no more.

A run on one file must find what a full run finds, without reading the repository. Objects meet only by
folder or by name, so a search for names finds every file that could matter. It may find too many: whether
an object does apply is for `scope` to say.
"""

from collections.abc import Iterable

from reslint.kube.autoscaling import HorizontalAutoscaler, VerticalAutoscaler
from reslint.kube.limitrange import LimitRange
from reslint.kube.objects import Namespace, PriorityClass
from reslint.kube.quota import ResourceQuota
from reslint.manifest.policies import SUPPORTING_KINDS
from reslint.manifest.records import Manifest
from reslint.model.loader import Loader
from reslint.model.scope import config_map_names
from reslint.model.units import Source
from reslint.workspace.repository import STDIN, folder_of

_POLICY_KINDS = ("LimitRange", "ResourceQuota", "Namespace")


def load_with_supporting(loader: Loader) -> None:
    repository = loader.repository
    named = repository.named_manifests
    # The config may send any file to the namespace of its context, and no search by name would find that.
    if any(repository.is_named(source.path) for source in loader.context):
        named = repository.manifests
    templates = [path for path in repository.files if path.endswith(".tpl") and repository.is_named(path)]
    loader.load([*named, *templates, *([STDIN] if repository.has_stdin else [])])
    if len(named) < len(repository.manifests):
        # They take their share of every node.
        if loader.settings.nodes:
            loader.load(repository.mentioning(["DaemonSet"]))
        _Search(loader).run()


class _Search:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._repository = loader.repository
        # Workloads in these namespaces or folders, or of these names, may be reported on or summed.
        self._namespaces: set[str] = set()
        self._folders: set[str] = set()
        self._words: set[str] = set()
        self._searched: set[str] = set()
        self._texts: dict[str, str] | None = None

    def run(self) -> None:
        size = -1
        while size != (size := sum(1 for _ in self._loader.manifests()) + len(self._words) + len(self._folders)):
            focus = [pair for pair in self._loader.manifests() if self._is_in_focus(*pair)]
            self._load_supporting(focus)
            self._widen(focus)

    def _namespace(self, source: Source, manifest: Manifest) -> str | None:
        if isinstance(manifest.supporting, Namespace):
            return manifest.meta.name
        render, namespace = source.render, manifest.meta.namespace
        if render and namespace in (None, render.unnamed_namespace):
            namespace = render.namespace
        return namespace or self._loader.settings.namespace

    def _is_named(self, source: Source, manifest: Manifest) -> bool:
        return any(map(self._repository.is_named, source.inputs_of(manifest.meta)))

    def _is_in_focus(self, source: Source, manifest: Manifest) -> bool:
        if not manifest.workloads and manifest.supporting is None:
            return False
        if self._is_named(source, manifest):
            return True
        return bool(manifest.workloads) and (
            self._namespace(source, manifest) in self._namespaces
            or (source.render is None and folder_of(source.path) in self._folders)
            or not self._words.isdisjoint(_names_in(manifest))
        )

    def _load_supporting(self, focus: list[tuple[Source, Manifest]]) -> None:
        if not focus:
            return
        if self._texts is None:
            self._texts = {
                path: self._repository.text_or_empty(path) for path in self._repository.mentioning(SUPPORTING_KINDS)
            }
        namespaces = set(filter(None, (self._namespace(*pair) for pair in focus)))
        namespaces.update(filter(None, (environment.namespace for environment in self._loader.settings.environments)))
        names = {name for _, manifest in focus for name in _names_in(manifest)}
        folders = {folder_of(source.path) for source, _ in focus if source.render is None}
        take_all = len(names) > 200 or self._loader.settings.namespace is not None
        found = []
        for path, text in self._texts.items():
            is_policy = any(kind in text for kind in _POLICY_KINDS)
            if (
                take_all
                or (is_policy and (folder_of(path) in folders or any(name in text for name in namespaces)))
                or any(name in text for name in names)
            ):
                found.append(path)
        self._texts = {path: self._texts[path] for path in self._texts.keys() - found}
        # Only literal objects reach across units, so nothing is rendered for context.
        self._loader.load_literal(found)
        self._loader.load(
            path for path in found if self._loader.layout.mode_of(path) and not self._loader.layout.renders_of(path)
        )

    def _widen(self, focus: list[tuple[Source, Manifest]]) -> None:
        """Loads the workloads that a named object affects, that a quota sums, or that make a guess unsafe."""
        workloads = [(source, manifest) for source, manifest in focus if manifest.workloads]
        namespaces = {self._namespace(*pair) for pair in workloads}
        names = {manifest.meta.name for _, manifest in workloads}
        by_folder: dict[str, set[str | None]] = {}
        for source, manifest in focus:
            if source.render is None:
                by_folder.setdefault(folder_of(source.path), set()).add(self._namespace(source, manifest))
        everything = False
        context = ((source, manifest) for source in self._loader.context for manifest in source.manifests)
        for source, manifest in (*self._loader.manifests(), *context):
            thing = manifest.supporting
            if thing is None:
                continue
            namespace, is_named = self._namespace(source, manifest), self._is_named(source, manifest)
            folder = folder_of(source.path) if source.render is None else None
            if isinstance(thing, LimitRange | ResourceQuota | Namespace):
                is_summed = isinstance(thing, ResourceQuota) and (namespace in namespaces or folder in by_folder)
                if namespace and (is_named or is_summed):
                    self._namespaces.add(namespace)
                    everything |= namespace == self._loader.settings.namespace
                if is_summed and not namespace:
                    self._namespaces.update(filter(None, namespaces))
                # Whether the folder agrees on a namespace takes all of its files.
                is_guess = any((other is None) != (namespace is None) for other in by_folder.get(folder or "", ()))
                if folder and (is_guess or is_named or is_summed or (namespace in self._namespaces)):
                    self._folders.add(folder)
            elif isinstance(thing, HorizontalAutoscaler | VerticalAutoscaler):
                if is_named or thing.target.name in names:
                    self._words.add(thing.target.name)
            elif is_named:
                self._words.add(thing.meta.name)
                everything |= isinstance(thing, PriorityClass) and thing.global_default
        self._load_wider(everything)

    def _load_wider(self, everything: bool) -> None:
        rest = [path for path in self._repository.manifests if not self._loader.is_loaded(path)]
        words = (self._namespaces | self._words) - self._searched - {""}
        self._searched |= words
        if everything or len(words) > 200:
            self._loader.load(rest)
            return
        in_folders = [path for path in rest if folder_of(path) in self._folders and self._loader.layout.mode_of(path)]
        self._loader.load([*in_folders, *self._repository.mentioning(words, rest)])


def _names_in(manifest: Manifest) -> Iterable[str]:
    """The names by which this object and others find each other."""
    names = [manifest.meta.name]
    for workload in manifest.workloads:
        names += (workload.pod.runtime_class or "", workload.pod.priority_class or "globalDefault")
        names += config_map_names(workload)
    return filter(None, names)
