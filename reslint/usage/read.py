"""A usage file of any format. Its content tells which, never its extension."""

import re
from collections.abc import Iterable, Iterator

from reslint.settings import UsageError
from reslint.usage.documents import UsageDocument, read_json, read_yaml
from reslint.usage.metrics_api import read_pod_metrics
from reslint.usage.prometheus import is_prometheus, read_prometheus
from reslint.usage.series import MalformedLine, Owner, Series, quote
from reslint.usage.table import find_header, read_table
from reslint.usage.top import is_top, read_top
from reslint.usage.vpa import read_vpa
from reslint.workspace.user_files import read_user_file

_FORMATS = "`kubectl top pod --containers`, the metrics API, Prometheus, a VerticalPodAutoscaler, or CSV with a header"
_JSON = re.compile(r"\s*(\{|\[\s*[\[{\]])")
_YAML = re.compile(r"""^["']?(apiVersion|kind)["']? *:""", re.M)
# The byte order mark of each of several joined files, DOS's Ctrl-Z, a terminal's colours, and a Markdown fence.
_NOISE = re.compile("[\ufeff\u200b\x1a]|\x1b\\[[0-9;]*m|^```.*", re.M)


def read_usage(path: str) -> list[Series]:
    """Raises `UsageError`."""
    return parse_usage(read_user_file(path), path)


def parse_usage(text: str, path: str) -> list[Series]:
    """Raises `UsageError`."""
    if "\0" in text:
        raise UsageError(f"{path}: this is binary, or UTF-16 with no byte order mark; save it as UTF-8 text")
    try:
        found = [series for series in _read(_NOISE.sub("", text), path) if series.values]
    except MalformedLine as error:
        raise UsageError(f"{path}:{error.line}: {error.problem}") from None
    # No series is the right answer of a query for throttling where nothing has a CPU limit.
    if not found and "throttl" not in path.lower():
        raise UsageError(f"{path}: there is no usage in it")
    return found


def _read(text: str, path: str) -> Iterable[Series]:
    if _JSON.match(text):
        return _from_documents(read_json(text), path)
    if _YAML.search(text):
        return _from_documents(read_yaml(text), path)
    lines = text.split("\n")
    if header := find_header(lines):
        return read_table(lines, header)
    if is_top(lines):
        return read_top(text)
    if text.strip():
        raise UsageError(f"{path}: this is not the usage of pods from {_FORMATS}")
    return ()


def _from_documents(documents: Iterable[UsageDocument], path: str) -> Iterator[Series]:
    seen: set[tuple[Owner, str]] = set()
    for document in documents:
        if is_prometheus(document):
            yield from read_prometheus(document, path)
        else:
            for part in document.items() if isinstance(document.data, list) else [document]:
                yield from _from_object(part, seen)


def _from_object(part: UsageDocument, seen: set[tuple[Owner, str]]) -> Iterator[Series]:
    kind = part.get("kind").text
    # The items of a typed list do not repeat their kind.
    for item in part.get("items").items() if kind.endswith("List") else [part]:
        own = item.get("kind").text or kind.removesuffix("List")
        if own == "PodMetrics" or (not own and item.get("containers").data):
            yield from read_pod_metrics(item, seen)
        elif own == "VerticalPodAutoscaler":
            yield from read_vpa(item)
        else:
            raise item.fault(f"{f'a {quote(own)}' if own else 'this'} is not the usage of pods from {_FORMATS}")
