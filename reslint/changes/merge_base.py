"""The merge base's files in a temporary folder. The working tree and the index are only read."""

import contextlib
import glob
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reslint.engine.analysis import Analysis
from reslint.manifest.limits import MAX_FILE_BYTES
from reslint.model.loader import Progress
from reslint.render.tools import stage
from reslint.settings import ChartConfig, Settings, UsageError
from reslint.workspace.git import GitError, git, split_names
from reslint.workspace.repository import KUSTOMIZATION_NAMES, Repository, Unreadable, folder_of, is_manifest_name

_LINK = "120000"
# Of files that are no manifests, and that only a generator or a template could read.
_LARGEST_OTHER = 8 * 2**20
_DEEPEN = (
    "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0` (GitLab: `GIT_DEPTH: 0`)"
)


class Export(NamedTuple):
    commit: str
    folder: str
    # The paths of the commit's manifests and templates.
    paths: list[str]
    settings: Settings

    def changed(self, repository: Repository) -> set[str]:
        """Those of its paths that are gone from the working tree, or may differ there."""

        def is_same(path: str) -> bool:
            old = Path(self.folder, path)
            try:
                return not old.is_symlink() and old.read_bytes() == repository.read_bytes(path)
            except (OSError, Unreadable):
                return False

        return {path for path in self.paths if not is_same(path)}

    def analyse(self, paths: Iterable[str], progress: Progress | None = None) -> Analysis:
        named = [full for path in paths if os.path.lexists(full := os.path.join(self.folder, path))]
        return Analysis(Repository(named, self.settings, export=self.folder), self.settings, progress)


def _find(repository: Repository, ref: str) -> str:
    if repository.has_stdin:
        raise UsageError(f"standard input has no history to compare with {ref}")
    if not repository.is_git:
        raise UsageError(f"comparing with {ref} needs files in a git repository")
    root = repository.root
    try:
        is_shallow = git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
        commit = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}", also_ok=1)
        if not commit:
            raise UsageError(f"git knows no commit `{ref}`; " + (_DEEPEN if is_shallow else "fetch it first"))
        base = git(root, "merge-base", commit.decode().strip(), "HEAD", also_ok=1)
    except GitError as error:
        raise UsageError(f"git: {error}") from None
    if not base:
        raise UsageError(f"`{ref}` and HEAD have no common commit" + (f"; {_DEEPEN}" if is_shallow else ""))
    return base.decode().strip()


def _blobs(root: str, commit: str) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The files that could matter, and the links."""
    listed = []
    for line in split_names(git(root, "ls-tree", "-r", "-z", "-l", "--full-tree", commit)):
        facts, _, path = line.partition("\t")
        mode, kind, name, size = facts.split()
        if kind == "blob" and size.isdigit():
            listed.append((path, mode, name, int(size)))
    homes = {folder_of(path) for path, *_ in listed if path.rpartition("/")[2] in ("Chart.yaml", *KUSTOMIZATION_NAMES)}

    def is_in_home(path: str) -> bool:
        return (folder := folder_of(path)) in homes or (folder != "." and is_in_home(folder))

    wanted = [
        (path, mode, name)
        for path, mode, name, size in listed
        if mode == _LINK
        or (size <= MAX_FILE_BYTES if is_manifest_name(path) else size <= _LARGEST_OTHER and is_in_home(path))
    ]
    output = git(root, "cat-file", "--batch", stdin="".join(f"{name}\n" for _, _, name in wanted).encode())
    files: dict[str, bytes] = {}
    links: dict[str, bytes] = {}
    position = 0
    for path, mode, _ in wanted:
        start = output.index(b"\n", position) + 1
        end = start + int(output[position:start].split()[2])
        (links if mode == _LINK else files)[path], position = output[start:end], end + 1
    return files, links


def _built_dependencies(repository: Repository, files: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Archives that `helm dependency build` made and git ignores. Without them, no old chart would render."""
    listed = set(repository.files)
    for chart in [folder_of(path) for path in files if path.rpartition("/")[2] == "Chart.yaml"]:
        for archive in glob.glob(os.path.join(glob.escape(repository.absolute(chart)), "charts", "*.tgz")):
            path = repository.relative(archive)
            if path not in listed and path not in files and not repository.leaves(path):
                with contextlib.suppress(Unreadable):
                    yield path, repository.read_bytes(path)


def _moved(settings: Settings, root: str, folder: str) -> Settings:
    """Today's config, pointed at the export."""

    def move(path: str) -> str:
        return folder + path[len(root) :] if (path + os.sep).startswith(root + os.sep) else path

    def move_all(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(move, paths))

    def releases(wanted: Iterable[ChartConfig]) -> Iterator[ChartConfig]:
        """With the values files that there were. One that had none of them is new, rather than broken."""
        for release in wanted:
            values = tuple(filter(os.path.exists, move_all(release.values)))
            if values or not release.values:
                yield release._replace(chart=move(release.chart), values=values)

    environments = (
        environment._replace(overlays=move_all(environment.overlays), charts=tuple(releases(environment.charts)))
        for environment in settings.environments
    )
    # A values file that git does not have is the same on both sides.
    values = (moved if os.path.exists(moved := move(path)) else path for path in settings.values)
    return settings._replace(
        config_folder=settings.config_folder and move(settings.config_folder),
        context=tuple(moved if os.path.exists(moved := move(path)) else path for path in settings.context),
        values=tuple(values),
        environments=tuple(environments),
    )


@contextlib.contextmanager
def export_merge_base(repository: Repository, settings: Settings, ref: str) -> Iterator[Export]:
    commit = _find(repository, ref)
    try:
        files, links = _blobs(repository.root, commit)
    except GitError as error:
        raise UsageError(f"git: {error}") from None
    files |= dict(_built_dependencies(repository, files))
    with tempfile.TemporaryDirectory(prefix="reslint-") as temporary:
        folder = os.path.realpath(temporary)
        targets = {path: os.path.join(folder_of(path), os.fsdecode(target)) for path, target in links.items()}
        stage(folder, files, targets)
        paths = [path for path in (*files, *links) if is_manifest_name(path) or path.endswith(".tpl")]
        yield Export(commit, folder, paths, _moved(settings, repository.root, folder))
