"""Requirements on labels, of which label selectors and node affinity are made."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reslint.span import Span


class Requirement(NamedTuple):
    key: str
    # In, NotIn, Exists or DoesNotExist. Node affinity also has Gt and Lt.
    operator: str
    values: tuple[str, ...] = ()
    span: Span | None = None

    def holds_for(self, value: str | None) -> bool:
        """`value` is the label's, or None where there is no such label."""
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (self.operator == "Exists")
        numbers = [int(text) for text in (value or "", *self.values) if re.fullmatch(r"[-+]?[0-9]{1,19}", text)]
        if len(self.values) != 1 or len(numbers) != 2:
            return False
        actual, bound = numbers
        return {"Gt": actual > bound, "Lt": actual < bound}.get(self.operator, False)


def meets(labels: Mapping[str, str], requirements: Iterable[Requirement]) -> bool:
    return all(requirement.holds_for(labels.get(requirement.key)) for requirement in requirements)
