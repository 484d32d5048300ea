"""The one way out: reports go to standard output or a file, notices and progress to standard error."""

import contextlib
import errno
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from reslint.lazy import LazyModule
from reslint.output.escape import harmless, printable, without_inline_commands
from reslint.output.printout import Printout
from reslint.output.wrapping import hanging, view_width
from reslint.settings import UsageError

if TYPE_CHECKING:
    from reslint import project as projects
    from reslint.output import coverage as coverage_output
    from reslint.reports.records import Coverage
    from reslint.workspace.repository import Repository
else:
    coverage_output = LazyModule("reslint.output.coverage")
    projects = LazyModule("reslint.project")

_PATIENCE = 0.5  # seconds before a progress bar is worth showing
# One of these is set where a runner reads the log and obeys commands in it.
_CI_VARIABLES = ("GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION", "CI")


class ClosedPipe(BrokenPipeError):
    """Without an error number, which `click` would turn into exit code 1: the code for findings."""


def wants_colour(output: str | None = None) -> bool:
    if output not in (None, "-") or os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (_is_terminal(output) and os.environ.get("TERM") != "dumb")


def terminal_width(output: str | None = None) -> int | None:
    """None for a pipe or a file, where a sentence is better kept on one line for `grep`."""
    return view_width() if output in (None, "-") and _is_terminal(output) else None


def emit(printout: Printout, output: str | None = None) -> None:
    """Writes UTF-8, whatever the locale, to the file `output` or else to standard output."""
    data = _encoded(printout, output)
    if output is None or output == "-":
        _write_to_stdout(data)
        return
    from reslint.workspace.outputs import write_output

    try:
        write_output(output, data, _repository_of_run())
    except BrokenPipeError:
        raise ClosedPipe from None


def _repository_of_run() -> "Repository | None":
    """It comes from the running command, so that no command can forget to protect its inputs."""
    command = click.get_current_context(silent=True)
    project = command.find_object(projects.Project) if command else None
    if project is None:
        return None
    try:
        return project.repository
    except UsageError:  # `diff` takes paths that are gone.
        return project.of_paths(["."]).repository


def _encoded(printout: Printout, output: str | None) -> bytes:
    # A patch has no way to escape a character, so it stays exact unless its reader would obey some of it.
    if printout.syntax != "patch" or _is_obeyed(output):
        text = harmless(printout)
    else:
        # A pipe may lead to a CI log unannounced, as from a container. No honest manifest holds these commands.
        text = printout.text if _is_file(output) else without_inline_commands(printout.text)
    if printout.syntax == "patch" and text != printout.text:
        notice("parts of this patch are escaped for display; `-o FILE` writes it exactly")
    return text.encode(errors="surrogateescape")


def _is_obeyed(output: str | None) -> bool:
    """Whether the output goes to a terminal, or may go to a CI log."""
    return _is_terminal(output) or (any(map(os.environ.get, _CI_VARIABLES)) and not _is_file(output))


def _is_terminal(output: str | None) -> bool:
    if output is None or output == "-":
        return sys.stdout is not None and sys.stdout.isatty()
    return os.path.exists(output) and stat.S_ISCHR(os.stat(output).st_mode)


def _is_file(output: str | None) -> bool:
    if output is not None and output != "-":
        return os.path.isfile(output) or not os.path.exists(output)
    try:
        return sys.stdout is not None and stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False


def _write_to_stdout(data: bytes) -> None:
    if sys.stdout is None:
        raise UsageError("standard output is closed; `-o FILE` writes the report to a file")
    rest = memoryview(data)
    try:
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) or 0 :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise ClosedPipe from None
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL:  # This is how Windows says that the reader has gone.
            raise ClosedPipe from None
        raise UsageError(f"standard output: {(error.strerror or '').lower()}") from None


def notice(message: str) -> None:
    is_watched = sys.stderr is not None and sys.stderr.isatty()
    lines = hanging("reslint: ", printable(message), view_width() if is_watched else None, indent=2)
    write_to_stderr("".join(f"{line}\n" for line in lines))


def notices(messages: Iterable[str]) -> None:
    for message in messages:
        notice(message)


def mention_coverage(coverage: "Coverage", verbose: bool) -> None:
    """Call it after `emit`, so that a view opens with its answer."""
    notices(coverage_output.coverage_notices(coverage, verbose))


def write_to_stderr(text: str) -> None:
    """If standard error is closed or full, the run goes on: there is nowhere else to say so."""
    if sys.stderr is not None:
        with contextlib.suppress(OSError):
            sys.stderr.write(harmless(Printout(text)))
            sys.stderr.flush()


def progress(counts: Iterator[int], total: int, what: str = "Rendering") -> None:
    start = time.monotonic()
    is_watched = sys.stderr is not None and sys.stderr.isatty()
    for done in counts:
        if is_watched and done < total and time.monotonic() - start > _PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True) as bar:
                task = bar.add_task(what, total=total, completed=done)
                for later in counts:
                    bar.update(task, completed=later)
