"""Node.js: the size of V8's old space."""

import re
from collections.abc import Iterator, Sequence

from reslint.kube.quantity import MIB
from reslint.runtimes.phrase import UNKNOWN, Phrase
from reslint.runtimes.process import Launch, Process
from reslint.runtimes.records import ADVISED_PERCENT, Facts, Mistake, Setting, Size, advised
from reslint.runtimes.spelling import count, meant_size

_FLAG = re.compile(r"(--?max[-_]old[-_]space[-_]size(?:[-_]percentage)?)(=|\Z| )")
# In NODE_OPTIONS only a space parts words, and only double quotes join them.
_WORD = re.compile(r'(?:[^ "]|"[^"]*"?)+')
_UNQUOTED = re.compile(r'[^"]+')
_WITH_VALUE = re.compile(r"-[rCep]|--(?:require|import|(?:experimental-)?loader|conditions|env-file|eval|print|title)")
_FATAL = "so Node does not start"
_POOL = "Node's heap"


def reads(variable: str) -> bool:
    return variable == "NODE_OPTIONS"


def read(process: Process) -> Facts:
    for launch in process.launches("node", "nodejs") or [process.main]:
        flags: list[Setting] = []
        if options := Setting.of_variable(launch, "NODE_OPTIONS", "Node"):
            words = [Phrase.join(word.matches(_UNQUOTED) or [word]) for word in options.value.matches(_WORD)]
            flags += _flags(words, options.assumes)
        own, rest = _command_line(launch)
        flags += _flags(own, () if launch.program else ("the container passes its arguments to Node",))
        for flag in _flags(rest, ("the script does not pass it to another Node process",)):
            problem = "comes after the script's name, so it goes to the script and not to Node"
            yield Mistake(flag, problem, "move it before the script, or into NODE_OPTIONS", parses=True)
        sizes = [flag for flag in flags if flag.name.endswith("size")]
        shares = [flag for flag in flags if flag.name.endswith("percentage")]
        mistakes = list(filter(None, map(_malformed, sizes)))
        yield from mistakes
        limit = process.memory_limit
        if shares and limit and (percent := count(shares[-1].text)):
            yield Size("Node", _POOL, shares[-1], limit * percent // 100, f"{shares[-1].name}={ADVISED_PERCENT}")
        elif sizes and not shares and not mistakes and (mib := count(sizes[-1].text)):
            remark = "the number counts MiB" if mib >= MIB else ""
            yield Size("Node", _POOL, sizes[-1], mib * MIB, f"{sizes[-1].name}={advised(limit)}", remark)


def _command_line(launch: Launch) -> tuple[Sequence[Phrase], Sequence[Phrase]]:
    """Node's own words, and the script's."""
    words, index = launch.arguments, 0
    while index < len(words) and words[index].text.startswith(("-", UNKNOWN, "$")):
        text = words[index].text
        flag = _FLAG.fullmatch(text)
        index += 2 if _WITH_VALUE.fullmatch(text) or (flag and not flag[2]) else 1
    return words[:index], words[index:] if launch.program else ()


def _flags(words: Sequence[Phrase], assumes: tuple[str, ...]) -> Iterator[Setting]:
    for index, word in enumerate(words):
        if found := _FLAG.match(word.text):
            if not found[2] and index + 1 < len(words):
                yield Setting.of_pair(word, words[index + 1], assumes)
            else:
                yield Setting(found[1], word[found.end() :], word, assumes)


def _malformed(flag: Setting) -> Mistake | None:
    if flag.flag and not flag.flag.text.startswith(f"{flag.name}="):
        return Mistake(flag, f"has no `=`, {_FATAL}", f"write {flag.name}={count(flag.text) or 'N'} as one word")
    if not flag.text or count(flag.text.lstrip()) is not None:
        return None
    if "\n" in flag.text:
        return Mistake(flag, f"holds a line break, {_FATAL}", "write the options on one line, or in a `>-` block")
    likely = meant_size(flag.text)
    meant = str(likely.bytes // MIB) if likely and likely.bytes >= MIB else ""
    return Mistake(flag, f"is not a bare number of MiB, {_FATAL}", "write a whole number with no unit", meant, True)
