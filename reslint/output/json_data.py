"""What the JSON of every command shares."""

import json
from collections.abc import Iterable, Mapping

from reslint.kube.cgroup import Cgroup
from reslint.kube.quantity import Quantity
from reslint.output.printout import Printout
from reslint.span import Span

VERSION = 1
JsonObject = dict[str, object]


def dump(data: object) -> Printout:
    return Printout(json.dumps(data, indent=2) + "\n", "json")


def location(span: Span) -> JsonObject:
    data: JsonObject = span._asdict()
    if not span.approximate:
        del data["approximate"]
    return data


def quantities(amounts: Mapping[str, Quantity]) -> dict[str, str]:
    return {name: str(amounts[name]) for name in sorted(amounts)}


def cgroup_files(cgroup: Cgroup) -> JsonObject:
    return {"v1": cgroup.v1(), "v2": cgroup.v2()}


def not_checked(unchecked: Iterable[tuple[Span, str]]) -> list[JsonObject]:
    return [{"location": location(span), "message": cause} for span, cause in unchecked]
