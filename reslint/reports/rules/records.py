"""The rules, as their users see them."""

from collections.abc import Mapping
from typing import NamedTuple

from reslint.finding import Level


class RuleDescription(NamedTuple):
    id: str
    level: Level
    is_opt_in: bool
    # What the config can set, with the defaults.
    options: Mapping[str, float | None]
    # The first paragraph of its page and the one after it, each on one line.
    summary: str
    description: str
    # The whole page, in Markdown.
    page: str
