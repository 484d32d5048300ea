"""Former names, until their callers have moved."""

from reslint.model.environment import Environment as Choice
from reslint.model.environment import one_environment as choose

__all__ = ["Choice", "choose"]
