"""Which Prometheus to ask, and how."""

import re
from typing import NamedTuple

from reslint.settings import UsageError

TOKEN_VARIABLE = "RESLINT_PROMETHEUS_TOKEN"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DURATION = re.compile(r"([0-9]{1,9})([smhdw])")
_LONGEST = 400 * _SECONDS["d"]


class PrometheusOptions(NamedTuple):
    url: str
    # How far back to look, as Prometheus writes a duration.
    range: str = "7d"
    # Further label matchers, such as `cluster="prod"`.
    selector: str = ""
    # A bearer token.
    token: str = ""
    ca_file: str | None = None
    # For each query, in seconds.
    timeout: float = 60

    @property
    def seconds(self) -> int:
        """The length of the range. Raises `UsageError`."""
        seconds = sum(int(count) * _SECONDS[unit] for count, unit in _DURATION.findall(self.range))
        if _DURATION.sub("", self.range) or not 0 < seconds <= _LONGEST:
            raise UsageError(
                f"--prometheus-range takes a duration of up to 400d, such as 12h or 2w, not `{self.range}`"
            )
        return seconds
