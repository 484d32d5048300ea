"""What the author of a mistyped quantity or resource name most likely meant."""

import re
from typing import NamedTuple

from reslint.kube.resources import CPU, EPHEMERAL_STORAGE, MEMORY, is_hugepages
from reslint.manifest.misplaced import intended_resource
from reslint.suggestions import closest

_PARTS = re.compile(r"\s*([0-9][0-9_]*(?:[.,][0-9]+)?|\.[0-9]+)\s*([A-Za-z]*)\s*")
_BINARY = re.compile(r"([kmgtpe])i(?:b|i|\1i)?")
_DECIMAL = re.compile(r"([kmgtp])(?:b|o)?")
_MILLICORES = ("m", "mm", "mcpu", "mcore", "mcores", "millicore", "millicores", "millicpu")


class Spelling(NamedTuple):
    text: str
    # No other reading is plausible.
    is_plain: bool


def is_bytes(resource: str) -> bool:
    return resource in (MEMORY, EPHEMERAL_STORAGE, "storage", "sizeLimit") or is_hugepages(resource)


def likely_resource(name: str) -> str | None:
    if name == "storage":
        return EPHEMERAL_STORAGE
    return intended_resource(name) or closest(name.lower(), (MEMORY, EPHEMERAL_STORAGE), 0.8)


def likely_spelling(text: str, resource: str) -> Spelling | None:
    parts = _PARTS.fullmatch(text)
    if not parts:
        return None
    number, unit = parts[1].replace("_", ""), parts[2].lower()
    # "1,5" and "1,500" read differently from one country to the next.
    is_plain = "," not in number
    number = number.replace(",", "" if re.search(r"[1-9].*,[0-9]{3}$", number) else ".")
    if resource == CPU:
        if unit in ("", "c", "cpu", "cpus", "vcpu", "vcpus", "core", "cores"):
            return Spelling(number, is_plain)
        if unit in (*_MILLICORES, "ms", "mi", "mb"):
            return Spelling(f"{number}m", is_plain and unit in _MILLICORES)
    elif is_bytes(resource):
        if binary := _BINARY.fullmatch(unit):
            return Spelling(f"{number}{binary[1].upper()}i", is_plain)
        # People who write "GB" mean powers of 1024 more often than not, but not always.
        if decimal := _DECIMAL.fullmatch(unit):
            return Spelling(f"{number}{decimal[1].upper()}i", False)
    return None
