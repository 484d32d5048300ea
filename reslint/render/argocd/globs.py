"""The patterns of paths that Argo CD takes. Each of its fields has a dialect of its own."""

from fnmatch import fnmatchcase

# A pattern with more alternatives than this is cut off, so that it cannot take all the time there is.
_MOST_ALTERNATIVES = 256


def is_pattern(text: str) -> bool:
    return any(character in text for character in "*?[")


def fixed_start(pattern: str) -> str:
    """The folders at the start of a pattern, as far as they hold no wildcard."""
    steps = pattern.split("/")
    fixed = next((index for index, step in enumerate(steps) if is_pattern(step)), len(steps))
    return "/".join(steps[:fixed])


def _alternatives(pattern: str) -> list[str]:
    """The patterns that `{a,b}` stands for."""
    pending = [pattern]
    found: list[str] = []
    while pending and len(pending) + len(found) <= _MOST_ALTERNATIVES:
        text = pending.pop()
        end = text.find("}")
        start = text.rfind("{", 0, max(end, 0))
        if start < 0:
            found.append(text)
        else:
            pending += (text[:start] + choice + text[end + 1 :] for choice in text[start + 1 : end].split(","))
    return found


def _matches(pattern: str, text: str) -> bool:
    # Go negates a class with `^` as well as with `!`.
    return fnmatchcase(text, pattern.replace("[^", "[!"))


def matches_filter(pattern: str, path: str) -> bool:
    """For a directory's `include` and `exclude`, where `*` also matches slashes."""
    return any(_matches(alternative, path) for alternative in _alternatives(pattern))


def matches_folder(pattern: str, path: str) -> bool:
    """For the git generator's `directories`, where `*` stays within one folder's name."""
    wanted, steps = pattern.split("/"), path.split("/")
    return len(wanted) == len(steps) and all(map(_matches, wanted, steps))


def matches_pathspec(pattern: str, path: str) -> bool:
    """For the git generator's `files`, which go to `git ls-files`: `*` matches slashes, and a folder its files."""
    pattern = pattern.removeprefix("./")
    return _matches(pattern, path) or path.startswith(pattern.rstrip("/") + "/")


def matches_values_file(pattern: str, path: str) -> bool:
    """For `valueFiles`, where `*` stays within one name and `**` stands for any number of folders."""
    return any(_matches_steps(alternative.split("/"), path.split("/")) for alternative in _alternatives(pattern))


def _matches_steps(wanted: list[str], steps: list[str]) -> bool:
    # How many steps of the path the pattern so far can have used.
    reached = {0}
    for pattern in wanted:
        if pattern == "**":
            reached = set(range(min(reached), len(steps) + 1))
        else:
            reached = {used + 1 for used in reached if used < len(steps) and _matches(pattern, steps[used])}
        if not reached:
            return False
    return len(steps) in reached
