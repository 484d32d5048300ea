"""From the arguments that every command shares to settings, and to an analysis."""

import os
import sys
from typing import NamedTuple

from reslint.commands.terminal import notice, progress
from reslint.config.find import NAMES, find_config
from reslint.engine.analysis import Analysis
from reslint.engine.notices import notices, unused_configs
from reslint.manifest.limits import MAX_FILE_BYTES
from reslint.phrases import listing
from reslint.settings import Settings, UsageError
from reslint.workspace.repository import Repository


class Inputs(NamedTuple):
    paths: tuple[str, ...] = ()
    config: str | None = None
    no_config: bool = False
    namespace: str | None = None
    values: tuple[str, ...] = ()
    set: tuple[str, ...] = ()
    allow_remote: bool = False
    no_cache: bool = False
    workers: int | None = None
    # The descriptions given to --node.
    node: tuple[str, ...] = ()
    # The count given to --nodes.
    nodes: int | None = None
    kubernetes_version: str | None = None
    cpu_period: int | None = None
    weight_conversion: str | None = None

    def settings(self) -> Settings:
        """The config, with the flags over it."""
        settings = Settings()
        if config := None if self.no_config else self.config or find_config(self.paths):
            from reslint.config.read import read_config

            settings = read_config(config, cached=not self.no_cache)
        if self.node:
            from reslint.config.nodes import resolve_nodes

            settings = settings._replace(nodes=resolve_nodes(self.node, settings.nodes))
        if self.kubernetes_version:
            from reslint.config.nodes import parse_version

            settings = settings._replace(kubernetes_version=parse_version(self.kubernetes_version))
        for path in self.values:
            if not os.path.isfile(path):
                raise UsageError(f"--values {path}: no such file")
        cgroup = settings.cgroup._replace(period=self.cpu_period or settings.cgroup.period)
        if self.weight_conversion:
            cgroup = cgroup._replace(weight_conversion="linear" if self.weight_conversion == "linear" else "quadratic")
        return settings._replace(
            namespace=self.namespace or settings.namespace,
            values=tuple(map(os.path.realpath, self.values)),
            set=self.set,
            allow_remote=self.allow_remote,
            cache=not self.no_cache,
            workers=self.workers,
            node_count=self.nodes or settings.node_count,
            cgroup=cgroup,
        )

    def analyse(self, settings: Settings | None = None) -> Analysis:
        settings = settings or self.settings()
        stdin = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if "-" in self.paths else None
        # A config bears on everything below it. pre-commit names it when a commit changes it.
        paths = [
            os.path.dirname(p) or "." if os.path.basename(p) in NAMES and os.path.isfile(p) else p for p in self.paths
        ]
        analysis = Analysis(Repository(paths or (".",), settings, stdin), settings, progress)
        for message in (
            *notices(analysis),
            *(() if self.config or self.no_config else unused_configs(analysis, NAMES)),
        ):
            notice(message)
        return analysis


def mention_unchecked(analysis: Analysis) -> None:
    """A view leaves out what could not be read or has no pod template, and has to say so."""
    for span, cause in analysis.unchecked():
        notice(f"left out {analysis.repository.shown(span.path)}:{span.line}: {cause}")
    if names := [f"{meta.kind} {meta.name}" for meta in analysis.without_pods()]:
        shown = names if len(names) <= 4 else [*names[:3], f"{len(names) - 3:,} more"]
        notice(f"left out {listing(shown)}, whose pods are not written out in the repository")


def mention_unmatched(analysis: Analysis) -> None:
    """A run on some files is bound to leave pods over, so it says so only when none matched at all."""
    if analysis.unmatched and not any(admitted.usage for admitted in analysis.all_workloads):
        notice("no pod in the usage files matches a workload; `reslint size` lists them")
