"""gunicorn: the number of workers."""

import re

from reslint.runtimes.options import last_option
from reslint.runtimes.process import Process
from reslint.runtimes.records import Facts, Mistake, Setting, Threads, if_in_bulk
from reslint.runtimes.spelling import count, split_options

# What Python's `int` takes.
_INTEGER = re.compile(r"\s*[-+]?[0-9]+(?:_[0-9]+)*\s*")


def reads(variable: str) -> bool:
    return variable in ("WEB_CONCURRENCY", "GUNICORN_CMD_ARGS")


def read(process: Process) -> Facts:
    for launch in process.launches("gunicorn") or [process.main]:
        extra = launch.variables.get("GUNICORN_CMD_ARGS")
        words = split_options(extra) if extra else []
        own = launch.arguments if launch.program else ()
        flags = [
            last_option(own, "-w", "--workers"),
            last_option(words, "-w", "--workers", if_in_bulk(launch, extra, "gunicorn") if extra else ()),
        ]
        default = None
        if value := launch.variables.get("WEB_CONCURRENCY"):
            default = Setting(
                "WEB_CONCURRENCY", value, None, () if launch.program else ("the container runs gunicorn",)
            )
        # Other servers read the variable too, and take `auto` or nothing.
        is_judged = default and (launch.program or default.text[:1].isdigit())
        for setting in filter(None, [*flags, default if is_judged else None]):
            if not _INTEGER.fullmatch(setting.text):
                problem = "is not a whole number, so gunicorn does not start"
                yield Mistake(setting, problem, "write the number of workers")
        if default and not launch.program:
            default = default._replace(assumes=("the server takes its number of workers from WEB_CONCURRENCY",))
        # A config file beats the variable, and is not read here.
        has_config = last_option([*words, *own], "-c", "--config")
        workers = flags[0] or flags[1] or (None if has_config else default)
        if workers and (number := count(workers.text.strip())):
            yield Threads(workers, number, "workers")
