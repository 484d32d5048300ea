"""Quantities as fractions, read without reslint, to compare its answers with those of Kubernetes by value."""

import re
from fractions import Fraction

_SCALE = {"": 1, "n": Fraction(1, 10**9), "u": Fraction(1, 10**6), "m": Fraction(1, 1000)}
_SCALE |= {suffix: 1000**power for power, suffix in enumerate("kMGTPE", 1)}
_SCALE |= {f"{suffix}i": 1024**power for power, suffix in enumerate("KMGTPE", 1)}


def amount(text):
    number, suffix = re.fullmatch(r"([-+]?[\d.]+(?:[eE][-+]?\d+)?)([a-zA-Z]*)", str(text)).groups()
    return Fraction(number) * _SCALE[suffix]


def amounts(quantities):
    return {name: amount(text) for name, text in (quantities or {}).items()}


def non_zero(quantities):
    return {name: value for name, value in amounts(quantities).items() if value}


def sides(resources):
    """The requests and the limits of a container or a pod."""
    return {side: amounts((resources or {}).get(side)) for side in ("requests", "limits")}
