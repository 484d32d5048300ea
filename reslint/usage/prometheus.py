"""Answers of Prometheus' `query` and `query_range`, and of `promtool query -o json`."""

import contextlib
import math
import os
import re
from collections.abc import Iterator
from itertools import pairwise

from reslint.usage.amounts import BASE_UNIT, plausible
from reslint.usage.documents import UsageDocument
from reslint.usage.series import METRICS, Malformed, Metric, Owner, Series, quote

_CPU_SECONDS = "container_cpu_usage_seconds_total"
_PERIODS = "container_cpu_cfs_periods_total"
_THROTTLED_PERIODS = "container_cpu_cfs_throttled_periods_total"
_WORKING_SET = "container_memory_working_set_bytes"
_FILE_NAMES: dict[Metric, str] = {"throttled": "throttl", "cpu": "cpu", "memory": r"memory|(?<![a-z])mem(?![a-z])"}

Points = list[tuple[float, float]]


def is_prometheus(answer: UsageDocument) -> bool:
    if isinstance(answer.data, list):
        return all(item.get("metric").data is not None for item in answer.items())
    keys = ("resultType", "errorType")
    return any(part.get(key).text for part in (answer, answer.get("data")) for key in keys)


def _results(answer: UsageDocument) -> Iterator[UsageDocument]:
    if isinstance(answer.data, list):
        return answer.items()
    if answer.get("status").text == "error":
        raise answer.fault(f"Prometheus answered with an error: {answer.get('error').text}")
    data = answer.get("data") if answer.get("data").data else answer
    if data.get("resultType").text not in ("vector", "matrix"):
        raise data.fault("the result must be a vector or a matrix, with the labels `pod` and `container`")
    return data.get("result").items()


def read_prometheus(answer: UsageDocument, path: str) -> Iterator[Series]:
    """Raises `MalformedLine`."""
    counters: dict[object, dict[str, tuple[UsageDocument, Owner, str | None]]] = {}
    for result in _results(answer):
        labels = result.get("metric")
        pod, container = (labels.get(key).text or labels.get(f"{key}_name").text for key in ("pod", "container"))
        # cAdvisor also reports the pause container, and the cgroups of whole pods and of the node.
        if container == "POD" or (not container and labels.get("id").text):
            continue
        if not pod:
            raise result.fault("this series has no `pod` label: keep it, as in `sum by (namespace, pod, container)`")
        owner, name = Owner(labels.get("namespace").text or None, pod), labels.get("__name__").text
        if name in (_PERIODS, _THROTTLED_PERIODS):
            counters.setdefault((owner, container, labels.get("id").text), {})[name] = result, owner, container or None
        elif name == _CPU_SECONDS:
            rates = [increase / (end - start) for (start, end), increase in _increases(result).items()]
            yield _series(result, owner, container or None, "cpu", rates)
        else:
            values = [value for _, value in _points(result)]
            yield _series(result, owner, container or None, _metric(result, path), values)
    for pair in counters.values():
        result, owner, own = next(iter(pair.values()))
        if len(pair) < 2:
            raise result.fault(f"throttling takes both {_THROTTLED_PERIODS} and {_PERIODS} in one answer")
        throttled, periods = (_increases(pair[name][0]) for name in (_THROTTLED_PERIODS, _PERIODS))
        shares = [count / periods[between] for between, count in throttled.items() if periods.get(between)]
        yield _series(result, owner, own, "throttled", shares)


def _series(result: UsageDocument, owner: Owner, container: str | None, metric: Metric, values: list[float]) -> Series:
    unit = float(BASE_UNIT[metric])
    try:
        for extreme in (min(filter(None, values), default=0), max(values, default=0)):
            plausible(metric, extreme * unit, f"{extreme:.12g}")
    except Malformed as error:
        raise result.fault(str(error)) from None
    return Series(owner, container, metric, tuple(min(v, 1) if metric == "throttled" else v * unit for v in values))


def _metric(result: UsageDocument, path: str) -> Metric:
    """Functions and sums drop a metric's name, and CPU cannot be told from throttling by the numbers."""
    labels = result.get("metric")
    name = labels.get("__name__").text
    if _WORKING_SET in name:
        return "memory"
    if _CPU_SECONDS in name and "rate" in name:  # A recording rule.
        return "cpu"
    if name.startswith(("container_", "kube_")):
        raise result.fault(f"{quote(name)} is not read: export {_WORKING_SET}, or the rate of {_CPU_SECONDS}")
    for metric in METRICS:
        if labels.get("resource").text == metric:
            return metric
    file = os.path.basename(path).lower()
    named = [metric for metric, pattern in _FILE_NAMES.items() if re.search(pattern, file)]
    if len(named) == 1 or named == ["throttled", "cpu"]:
        return named[0]
    raise result.fault(
        "this series does not say what it measures: put `cpu`, `memory` or `throttled` in the file's name, "
        "or in a label `resource`"
    )


def _points(result: UsageDocument) -> Points:
    if result.get("values").data is None and result.get("value").data is None:
        raise result.fault("this series has no `value` or `values`")
    # A range has thousands of points, and only a faulty one needs a place of its own.
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if isinstance(values := result.get("values").data, list) and set(map(type, values)) == {list}:
            return [(float(time), number) for time, value in values if not math.isnan(number := float(value))]
    points = []
    for point in result.get("values").items() if result.get("value").data is None else [result.get("value")]:
        try:
            if not isinstance(point.data, list):
                raise TypeError
            time, value = map(float, point.data)
        except (TypeError, ValueError, OverflowError):
            raise point.fault(f"{quote(str(point.data))} is not a time and a number") from None
        # A ratio over no periods at all.
        if not math.isnan(value):
            points.append((time, value))
    return points


def _increases(result: UsageDocument) -> dict[tuple[float, float], float]:
    """Of a counter, between each two points. It starts again from zero when the container restarts."""
    if result.get("values").data is None:
        raise result.fault("one reading of a counter says nothing of use: export its rate(), or a range of it")
    steps = pairwise(_points(result))
    return {(start, end): high - low for (start, low), (end, high) in steps if end > start and high >= low}
