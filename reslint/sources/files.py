"""Reading many files into manifests."""

import os
from collections.abc import Sequence

from reslint.manifest.read import ManifestReader, Mode
from reslint.manifest.records import Manifest, unreadable
from reslint.sources.repository import Repository, Unreadable
from reslint.span import Span


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def read_files(
    repository: Repository,
    reader: ManifestReader,
    files: Sequence[tuple[str, Mode]],
    workers: int | None = None,
) -> list[list[Manifest]]:
    return [_read_file(repository, reader, path, mode) for path, mode in files]


def _read_file(repository: Repository, reader: ManifestReader, path: str, mode: Mode) -> list[Manifest]:
    try:
        return reader.read(repository.read_text(path), path, mode)
    except Unreadable as error:
        # git lists a tracked file even after it is deleted.
        return [unreadable(Span(path), error.cause, error.remedy)] if repository.exists(path) else []
