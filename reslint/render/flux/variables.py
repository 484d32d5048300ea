"""Flux's post-build substitution of `${NAME}`, in the forms that its `envsubst` takes."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

# Gives a variable's value: "" if it is unset, and None if it cannot be known. Its second argument says whether the
# expression has a default to fall back on.
ValueOf = Callable[[str, bool], str | None]

# `$$` is an escaped dollar. An argument may hold one further level of expressions.
_EXPRESSION = re.compile(r"\$\$|\$\{(#?)(\w+)((?:[^{}]|\{[^{}]*\})*)\}")
_OPERATOR = re.compile(r":[-=?+]|[=:]|,,?|\^\^?|##?|%%?|/[/#%]?")
_DEFAULTS = ("=", ":=", ":-", ":?", ":+")


def substitute(text: str, value_of: ValueOf) -> str:
    """An expression whose value cannot be known, or that Flux would refuse, stays as it is."""

    def replace(found: re.Match[str]) -> str:
        if found[0] == "$$":
            return "$"
        wants_length, name, rest = found.groups()
        operator = _OPERATOR.match(rest)
        if rest and not operator:
            return found[0]
        symbol = operator[0] if operator else ""
        value = value_of(name, symbol in _DEFAULTS)
        if value is None:
            return found[0]
        if wants_length:
            return str(len(value))
        argument = rest[len(symbol) :]
        if symbol in _DEFAULTS:
            return value or substitute(argument, value_of)
        return _apply(symbol, value, substitute(argument, value_of))

    return _EXPRESSION.sub(replace, text) if "$" in text else text


def _apply(symbol: str, value: str, argument: str) -> str:
    if symbol in (",", ",,", "^", "^^"):
        end = 1 if len(symbol) == 1 else len(value)
        return (value[:end].lower() if symbol[0] == "," else value[:end].upper()) + value[end:]
    if symbol == ":":
        return _substring(value, argument)
    if symbol in ("#", "##", "%", "%%"):
        return _trimmed(value, argument, from_start=symbol[0] == "#", longest=len(symbol) == 2)
    old, _, new = argument.partition("/")
    if symbol == "/#":
        return new + value[len(old) :] if value.startswith(old) else value
    if symbol == "/%":
        return value[: len(value) - len(old)] + new if value.endswith(old) else value
    return value.replace(old, new, -1 if symbol == "//" else 1) if symbol else value


def _substring(value: str, argument: str) -> str:
    numbers = re.fullmatch(r" ?(-?[0-9]{1,9})(?::([0-9]{1,9}))?", argument)
    if numbers is None:
        return value
    rest = value[int(numbers[1]) :]
    return rest[: int(numbers[2])] if numbers[2] else rest


def _trimmed(value: str, pattern: str, *, from_start: bool, longest: bool) -> str:
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if longest else lengths:
        cut = length if from_start else len(value) - length
        part, rest = (value[:cut], value[cut:]) if from_start else (value[cut:], value[:cut])
        if fnmatchcase(part, pattern):
            return rest
    return value
