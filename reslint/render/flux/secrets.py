"""What is taken from a Secret that is written in the repository without encryption.

Only sizes and counts are. They are copied out, so that no finding points into the Secret and shows its lines, and
nothing else of it reaches a render, the cache or an output.
"""

import base64
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from reslint.manifest.cursors import root_cursors
from reslint.manifest.nodes import Mapping, to_data
from reslint.manifest.parse import ParseError
from reslint.render.declarations import Declaration, Lookup
from reslint.render.flux.sources import referred

_SIZE = re.compile(r"[0-9]{1,12}(\.[0-9]{1,3})? ?([mkKMGT]i?[bB]?)?")
_SIDES, _RESOURCES = ("requests", "limits"), ("cpu", "memory", "ephemeral-storage")
_COUNTS = ("replicas", "replicaCount", "minReplicas", "maxReplicas")


class PlainSecret(NamedTuple):
    inputs: tuple[str, ...]
    entries: dict[str, str]


def plain_secret(reference: Mapping, owner: Declaration, lookup: Lookup) -> PlainSecret | None:
    """None if the reference is to no Secret, or to one that is absent, encrypted or malformed."""
    secret = referred(reference, owner, lookup) if reference.text("kind") == "Secret" else None
    if secret is None or secret.node.get("sops"):
        return None
    encoded, literal = (secret.node.mapping(key) for key in ("data", "stringData"))
    try:
        entries = {key: base64.b64decode(encoded.text(key)).decode() for key in encoded.values}
    except ValueError:
        return None
    entries |= {key: literal.text(key) for key in literal.values}
    # One with no entries is there for a controller to fill.
    return PlainSecret(secret.inputs, entries) if entries else None


def is_size(text: str) -> bool:
    """Slips such as `512MB` count too, so that they are reported."""
    return _SIZE.fullmatch(text) is not None


def is_size_at(path: list[str], value: object) -> bool:
    """Whether a Helm value is a request, a limit or a count of pods."""
    is_amount = len(path) > 1 and path[-2] in _SIDES and path[-1] in _RESOURCES
    return (is_amount or path[-1] in _COUNTS) and is_size(str(value))


def sizes_in_values(text: str) -> tuple[dict[str, Any], bool]:
    """The sizes in a values file, and whether they are all that it holds."""
    try:
        roots = [to_data(root.node) for root in root_cursors(text, "")]
    except ParseError:
        return {}, False
    if len(roots) != 1 or not isinstance(roots[0], dict):
        return {}, False
    sizes: dict[str, Any] = {}
    is_whole = True
    for path, value in _leaves(roots[0], []):
        if not is_size_at(path, value):
            is_whole = False
            continue
        holder = sizes
        for key in path[:-1]:
            holder = holder.setdefault(key, {})
        holder[path[-1]] = value
    return sizes, is_whole


def _leaves(values: dict[str, Any], path: list[str]) -> Iterator[tuple[list[str], object]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _leaves(value, [*path, key])
        else:
            yield [*path, key], value
