"""Reports go to standard output or a file; notices and progress go to standard error."""

import os
import sys
import time
from collections.abc import Iterator

from reslint.manifest.documents import sniff_kinds, split_documents
from reslint.output.escape import printable, without_commands
from reslint.settings import UsageError
from reslint.workspace.repository import is_manifest_name
from reslint.workspace.user_files import read_user_file

_PATIENCE = 0.5  # seconds before a progress bar is worth showing


def wants_colour(output: str | None = None) -> bool:
    if output not in (None, "-") or os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


def emit(text: str, output: str | None = None) -> None:
    """Always UTF-8, whatever the locale."""
    emit_bytes(text.encode(errors="backslashreplace"), output)


def emit_bytes(data: bytes, output: str | None = None) -> None:
    if output is None or output == "-":
        view = memoryview(data)
        try:
            while view:
                view = view[sys.stdout.buffer.write(view) or 0 :]
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            raise ClosedPipe from None
        except OSError as error:
            raise UsageError(f"standard output: {(error.strerror or '').lower()}") from None
        return
    from reslint.edits import write_atomically

    _protect_manifest(output, data)
    try:
        write_atomically(output, data)
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {(error.strerror or '').lower()}") from None


def _protect_manifest(path: str, data: bytes) -> None:
    """`--sarif app.yaml` is easily typed by someone who takes the option for a switch."""

    def kinds(text: str) -> set[str]:
        return {kind for document in split_documents(text) for kind in sniff_kinds(document.text)}

    if os.path.isfile(path) and is_manifest_name(path):
        held = kinds(read_user_file(path))
        # A suggested quota may replace a quota.
        if held and not held <= kinds(data.decode(errors="replace")):
            raise UsageError(f"{path} holds Kubernetes objects, and the report would overwrite them")


class ClosedPipe(BrokenPipeError):
    """Without an error number, which `click` would turn into exit code 1: the code for findings."""


def notice(message: str) -> None:
    print(without_commands(f"reslint: {printable(message)}"), file=sys.stderr)


def progress(counts: Iterator[int], total: int) -> None:
    start = time.monotonic()
    for done in counts:
        if done < total and time.monotonic() - start > _PATIENCE and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True) as bar:
                task = bar.add_task("Rendering", total=total, completed=done)
                for later in counts:
                    bar.update(task, completed=later)
