"""Where deployment starts: the plain files and bare renders that hold objects which nothing else deploys."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reslint.render.layout import Layout
from reslint.render.renderer import Workbench
from reslint.render.resolvers import Resolver
from reslint.render.spec import Render
from reslint.workspace.paths import folder_of, is_within, join

# The folder in a `path`, as far as no variable or template stands in it.
_PATH = re.compile(r"""\bpath["']?:[ \t]*["']?(?:\./|/)?([\w./@+-]*)([${*]?)""")


class Candidate(NamedTuple):
    """A folder's plain files, or a bare render, with objects in it that deploy other folders."""

    folder: str
    # The files in which those objects are written.
    files: tuple[str, ...]
    # The folders that they seem to name. This only decides the order in which candidates are tried.
    targets: frozenset[str]
    render: Render | None = None

    def seems_to_deploy(self, other: "Candidate") -> bool:
        return other is not self and any(is_within(other.folder, target) for target in self.targets)


def find_candidates(
    bench: Workbench, layout: Layout, resolvers: Sequence[Resolver], among: list[str]
) -> list[Candidate]:
    holders: dict[str | Render, list[str]] = defaultdict(list)
    for path in among:
        text = bench.text(path)
        if any(resolver.deploys_folders and resolver.may_be_in(text) for resolver in resolvers):
            renders = [*layout.releases_of(path), *layout.builds_of(path)]
            for render in renders:
                holders[render].append(path)
            if layout.mode_of(path) == "plain":
                holders[folder_of(path)].append(path)
    candidates = []
    for holder, files in holders.items():
        targets = frozenset(_targets(map(bench.text, files)))
        if isinstance(holder, str):
            candidates.append(Candidate(holder, tuple(files), targets))
        else:
            folder = holder.family if holder.spec.tool == "helm" else folder_of(holder.entry)
            candidates.append(Candidate(folder, tuple(files), targets, holder))
    return sorted(candidates, key=lambda candidate: (candidate.folder.count("/"), candidate.folder))


def _targets(texts: Iterable[str]) -> Iterable[str]:
    for path, variable in (found for text in texts for found in _PATH.findall(text)):
        folder = join(folder_of(path) if variable else path or ".")
        # A path that is just the root mostly means another repository.
        if folder != "." or variable:
            yield folder


def outermost(candidates: list[Candidate]) -> list[Candidate]:
    """Those that no other seems to deploy. Where all are part of cycles, one that seems to deploy the most."""
    deployers = [candidate for candidate in candidates if candidate.targets]
    found = [one for one in candidates if not any(other.seems_to_deploy(one) for other in deployers)]
    return found or [max(candidates, key=lambda one: sum(map(one.seems_to_deploy, candidates)))]
