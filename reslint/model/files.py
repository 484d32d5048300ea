"""Reading many files into manifests, on several cores when that pays."""

from collections.abc import Sequence

from reslint.manifest.documents import Document, split_documents
from reslint.manifest.read import ManifestReader
from reslint.manifest.records import Manifest, Mode, unreadable
from reslint.span import Span
from reslint.workspace.repository import Repository, Unreadable
from reslint.workspace.workers import parallel_map, usable_cores

# About what a worker reads in the time that it takes to start one and collect from it, several times over.
_CHARACTERS_FOR_A_WORKER = 150_000
# How much text is held at once.
_BATCH = 16_000_000
# A long file is shared out in runs of documents of this size.
_RUN = 16_000

# Some documents of one file, and that file's index.
_Task = tuple[int, list[Document] | str]


def read_files(
    repository: Repository, reader: ManifestReader, files: Sequence[tuple[str, Mode]], workers: int | None = None
) -> list[list[Manifest]]:
    results: list[list[Manifest]] = [[] for _ in files]
    tasks: list[_Task] = []
    size = 0

    def read(task: _Task) -> list[Manifest]:
        index, part = task
        documents = split_documents(part) if isinstance(part, str) else part
        return [manifest for document in documents for manifest in reader.read_document(document, *files[index])]

    def flush() -> None:
        count = min(workers or usable_cores(), size // _CHARACTERS_FOR_A_WORKER, len(tasks))
        for (index, _), manifests in zip(tasks, parallel_map(read, tasks, count), strict=True):
            results[index] += manifests
        tasks.clear()

    for index, (path, _) in enumerate(files):
        try:
            text = repository.read_text(path)
        except Unreadable as error:
            # git lists a tracked file even after it is deleted.
            results[index] += [unreadable(Span(path), error.cause, error.remedy)] if repository.exists(path) else []
            continue
        tasks += [(index, text)] if len(text) < _CHARACTERS_FOR_A_WORKER else ((index, run) for run in _runs(text))
        size += len(text)
        del text
        if size > _BATCH:
            flush()
            size = 0
    flush()
    return results


def _runs(text: str) -> list[list[Document]]:
    runs: list[list[Document]] = []
    size = _RUN
    for document in split_documents(text):
        if size >= _RUN:
            runs.append([])
            size = 0
        runs[-1].append(document)
        size += len(document.text)
    return runs
