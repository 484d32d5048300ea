"""What comes of evaluating an expression."""

from typing import Literal, NamedTuple


class Outcome(NamedTuple):
    # With "error" the API server fails to evaluate it too. With "unknown" reslint cannot tell what the server gets.
    kind: Literal["value", "error", "unknown", "no-library"]
    # The boolean or the string, or else why there is none.
    value: bool | str
