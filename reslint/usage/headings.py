"""What the heading of a column, or the name of a label, says that it holds."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from reslint.usage.amounts import UNIT_WORDS
from reslint.usage.series import Measure

# Monitoring tools put these before Kubernetes' own words: `kube_container_name`, `k8s.pod.name`.
_PREFIXES = frozenset({"kube", "k8s", "kubernetes", "io", "exported", "resource", "label", "labels"})
_NAME_ROLES = {
    **dict.fromkeys(("namespace", "ns"), "namespace"),
    **dict.fromkeys(("workload", "deployment"), "workload"),
    "pod": "pod",
    "container": "container",
    "": "name",
}
_MEASURE_WORDS: dict[str, Measure] = {
    **dict.fromkeys(("throttled", "throttling"), "throttled"),
    **dict.fromkeys(("memory", "mem", "ram"), "memory"),
    "cpu": "cpu",
}
# A heading with any other word, such as `cpu_request`, is not usage.
_FILLERS = frozenset({"usage", "use", "used", "in", "working", "set", "container", "cpu"}) | _PREFIXES
_PEAKS = frozenset({"peak", "max", "maximum"})
_AVERAGES = frozenset({"avg", "average", "mean", "median", "min", "minimum"})
_PERCENTILE = re.compile(r"p([0-9]{2})9*")
# A lower percentile would make the CPU request smaller than samples would.
_LEAST_PERCENTILE = 90


class Meaning(NamedTuple):
    # One of the measures, or "namespace", "workload", "pod", "container" or "name".
    role: str
    # What a number with no unit counts, in millicores or bytes.
    unit: Decimal | None = None
    # Of several columns with one role, the one with the highest preference is read.
    preference: int = 0
    # Why a column of this measure cannot stand for its samples.
    objection: str = ""


def words_of(heading: str) -> list[str]:
    spaced = heading if heading.istitle() else re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading)
    return re.findall(r"[a-z0-9]+|%", spaced.lower())


@lru_cache(maxsize=1024)
def meaning_of(heading: str) -> Meaning | None:
    words = words_of(heading)
    own = "".join(word for word in words if word not in _PREFIXES)
    if own and (role := _NAME_ROLES.get(own.removesuffix("name"))):
        # Where a scrape adds its own `pod`, Prometheus renames the series' label to `exported_pod`.
        return Meaning(role, preference=int("exported" in words))
    measure = next((measure for word, measure in _MEASURE_WORDS.items() if word in words), None)
    return _meaning_of_measure(measure, words) if measure else None


def _meaning_of_measure(measure: Measure, words: list[str]) -> Meaning | None:
    statistics = [word for word in words if word in _PEAKS | _AVERAGES or _PERCENTILE.fullmatch(word)]
    rest = [word for word in words if word not in (*_FILLERS, *statistics) and _MEASURE_WORDS.get(word) != measure]
    unit = UNIT_WORDS[measure].get("".join(rest))
    if rest and not unit:
        return None
    if not statistics or (measure == "throttled" and statistics[0] in _AVERAGES):
        return Meaning(measure, unit)
    if statistics[0] in _PEAKS:
        # Memory is sized by its peak. For CPU the peak is the last choice, since typical use is wanted.
        return Meaning(measure, unit, preference=1 if measure == "memory" else -100)
    percentile = _PERCENTILE.fullmatch(statistics[0])
    if measure == "memory":
        return Meaning(measure, unit, objection="memory is sized by its peak")
    if percentile and int(percentile[1]) >= _LEAST_PERCENTILE:
        return Meaning(measure, unit, preference=-int(percentile[1]))
    return Meaning(measure, unit, objection="it hides the busy times")


def names_in(labels: Mapping[str, object]) -> dict[str, str]:
    """The namespace, pod, container and workload among the labels of a series, by role."""
    known = [(meaning, value) for name, value in labels.items() if (meaning := meaning_of(name)) and value]
    known.sort(key=lambda pair: pair[0].preference)
    return {meaning.role: value for meaning, value in known if isinstance(value, str)}
