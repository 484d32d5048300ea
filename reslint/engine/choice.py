"""From the choices of configs and flags to the rules that are on, with what locks allow of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reslint.checks.registry import RULES, contradiction, opposite_pairs
from reslint.checks.rule import OptionValue, Rule, RuleOption
from reslint.finding import RANK, Finding, Level
from reslint.kube.quantity import Quantity, parse_quantity
from reslint.settings import Lock, RuleChoice, RuleStep, UsageError
from reslint.suggestions import nearest


class Chosen(NamedTuple):
    """A rule as the config sets it."""

    rule: Rule
    level: Level
    # Every option of the rule, by the name of its keyword argument.
    options: Mapping[str, OptionValue]
    # The team's own advice.
    help: str = ""
    lock: Lock | None = None

    def help_for(self, finding: Finding) -> str:
        return "; ".join(filter(None, (finding.help, self.help)))


def configured(rule: Rule, level: Level | None = None, values: Mapping[str, float | str] = {}) -> Chosen:
    """The rule with this level and these options, and its defaults for the rest."""
    options: dict[str, OptionValue] = {}
    for option in rule.options:
        keyword, value = _keyword(option.name), values.get(option.name)
        if value is None:
            options[keyword] = option.default
        else:
            options[keyword] = parse_quantity(str(value)) if option.type == "quantity" else float(value)
    return Chosen(rule, level or rule.level, options)


def choose(choices: Iterable[RuleChoice]) -> dict[str, Chosen]:
    """The rules that are on, by id. Each choice refines those before it."""
    enabled = {rule.id for rule in RULES.values() if not rule.opt_in}
    levels: dict[str, Level] = {}
    helps: dict[str, str] = {}
    options: dict[str, dict[str, float | str]] = defaultdict(dict)
    for choice in choices:
        added = {*(choice.select or ()), *choice.extend_select} - set(choice.ignore)
        for name in (*added, *choice.ignore):
            if name not in RULES:
                raise UsageError(f"there is no rule `{name}`{nearest(name, RULES)}")
        if problem := contradiction(added):
            raise UsageError(problem)
        if choice.select is not None:
            enabled.clear()
        for pair in opposite_pairs():
            if not added.isdisjoint(pair):
                enabled -= set(pair)
        enabled = (enabled | added) - set(choice.ignore)
        levels |= choice.levels
        helps |= choice.helps
        for name, values in choice.options.items():
            options[name].update(values)
    return {
        name: configured(rule, levels.get(name), options[name])._replace(help=helps.get(name, ""))
        for name, rule in RULES.items()
        if name in enabled
    }


def overruled(lock: Lock, attempt: str) -> str:
    """Says that an attempt to weaken the rule has failed."""
    return f"{lock.rule} is locked at {lock.place}, so {attempt} has no effect on it"


def choose_under_locks(steps: Sequence[RuleStep], locks: Sequence[Lock]) -> tuple[dict[str, Chosen], list[str]]:
    """The rules that are on, and a sentence for each attempt to weaken a locked one."""
    chosen = choose(step.choice.rules for step in steps)
    locked: dict[str, Chosen] = {}
    attempts: list[str] = []
    for lock in locks:
        own = [step for step in steps if step.file in lock.files]
        top_levels = [step for step in own if not step.choice.has_conditions]
        turned_on = RuleChoice(extend_select=(lock.rule,))
        current = choose([*(step.choice.rules for step in top_levels), turned_on])[lock.rule]._replace(lock=lock)
        # Whatever the order of `extends`, every other file comes after the ones that the lock stands on.
        overrides = [step for step in own if step.choice.has_conditions]
        for step in (*overrides, *(step for step in steps if step.file not in lock.files)):
            choice = step.choice.rules
            asked = _as_asked(current, choice)
            attempts += (f"{step.place}: {overruled(lock, one)}" for one in _weakenings(current, asked, choice))
            current = _strictest(current, asked)
        locked[lock.rule] = _strictest(locked.get(lock.rule, current), current)
    opposites = {name for pair in opposite_pairs() if not locked.keys().isdisjoint(pair) for name in pair}
    chosen = {name: one for name, one in chosen.items() if name not in opposites} | locked
    return {name: chosen[name] for name in RULES if name in chosen}, attempts


def _as_asked(current: Chosen, choice: RuleChoice) -> Chosen:
    """The rule as this choice would set it if it were not locked."""
    rule = current.rule
    values = choice.options.get(rule.id, {})
    parsed = configured(rule, values=values).options
    options = {**current.options, **{_keyword(name): parsed[_keyword(name)] for name in values}}
    level, advice = choice.levels.get(rule.id, current.level), choice.helps.get(rule.id, current.help)
    return current._replace(level=level, options=options, help=advice)


def _weakenings(current: Chosen, asked: Chosen, choice: RuleChoice) -> Iterator[str]:
    rule = current.rule
    added = {*(choice.select or ()), *choice.extend_select} - set(choice.ignore)
    if rule.id in choice.ignore:
        yield "turning it off"
    elif choice.select is not None and rule.id not in added:
        yield "leaving it out of `select`"
    for pair in opposite_pairs():
        if rule.id in pair:
            yield from (f"turning on its opposite, {other}," for other in pair if other in added - {rule.id})
    if RANK[asked.level] < RANK[current.level]:
        yield f"the lower level `{asked.level}`"
    yield from (f"a looser `{option.name}`" for option in rule.options if _is_looser(option, asked, current))


def _strictest(current: Chosen, asked: Chosen) -> Chosen:
    options = dict(asked.options)
    for option in current.rule.options:
        if _is_looser(option, asked, current):
            options[_keyword(option.name)] = current.options[_keyword(option.name)]
    level = max(current.level, asked.level, key=RANK.__getitem__)
    return current._replace(level=level, options=options, help=asked.help or current.help)


def _is_looser(option: RuleOption, one: Chosen, other: Chosen) -> bool:
    """An option that is not set demands nothing."""
    value, held = (_number(chosen.options[_keyword(option.name)]) for chosen in (one, other))
    if value is None or held is None:
        return held is not None
    return value < held if option.higher_is_stricter else value > held


def _number(value: OptionValue) -> float | None:
    return value.nanos if isinstance(value, Quantity) else value


def _keyword(option_name: str) -> str:
    return option_name.replace("-", "_")
