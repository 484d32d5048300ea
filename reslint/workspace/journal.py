"""Noting all that a run asks about its files, so that a later run can tell that none of it has changed."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from reslint.settings import Mirror
from reslint.workspace.filesystem import FileSystem, FileType, Unreadable
from reslint.workspace.mounts import WithMounts

T = TypeVar("T")

# What was asked, such as "read", and about what.
Question = tuple[str, str]


class Journal:
    def __init__(self) -> None:
        # A long answer is kept as its digest.
        self.answers: dict[Question, str] = {}
        # False once a question has had two answers, as when a file is saved during the run.
        self.is_steady = True

    def ask(self, question: Question, answer_of: Callable[[], T]) -> T:
        try:
            answer = answer_of()
        except (Unreadable, OSError) as error:
            self._note(question, repr(error))
            raise
        self._note(question, hashlib.sha256(answer).hexdigest() if isinstance(answer, bytes) else repr(answer))
        return answer

    def _note(self, question: Question, answer: str) -> None:
        if self.answers.setdefault(question, answer) != answer:
            self.is_steady = False

    def watch(self, below: FileSystem, mirrors: Sequence[Mirror]) -> "Journalled":
        return Journalled(below, mirrors, self)


class Journalled(WithMounts):
    """It stands above the mounts, so what is read from the store and from mirrors is noted too."""

    def __init__(self, below: FileSystem, mirrors: Sequence[Mirror], journal: Journal) -> None:
        super().__init__(below, mirrors)
        self._journal = journal

    def _asked(self, method: Callable[[str], T], path: str) -> T:
        return self._journal.ask((method.__name__, path), lambda: method(path))

    def type_of(self, path: str) -> FileType | None:
        return self._asked(super().type_of, path)

    def link_target(self, path: str) -> str:
        return self._asked(super().link_target, path)

    def real(self, path: str) -> str:
        return self._asked(super().real, path)

    def entries(self, folder: str) -> dict[str, FileType]:
        return self._asked(super().entries, folder)

    def read(self, path: str) -> bytes:
        return self._asked(super().read, path)

    def lacking(self, words: Sequence[str], paths: Sequence[str]) -> set[str]:
        """The answer rests on the content of each file, even of one that is passed over."""
        for path in paths:
            if ("read", path) not in self._journal.answers:
                with contextlib.suppress(Unreadable):
                    self.read(path)
        return super().lacking(words, paths)


def ask_again(questions: Iterable[Question], file_system: FileSystem, ask_git: Callable[[str], object]) -> None:
    """The answers go to the journal that watches these."""
    ways: dict[str, Callable[[str], object]] = {
        "type_of": file_system.type_of,
        "link_target": file_system.link_target,
        "real": file_system.real,
        "entries": file_system.entries,
        "read": file_system.read,
        "git": ask_git,
    }
    for what, subject in questions:
        with contextlib.suppress(Unreadable, OSError):
            ways[what](subject)
