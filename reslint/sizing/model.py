"""Running recommendations through the model: what the rules would find that they do not find today."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reslint.checks.registry import RULES
from reslint.engine.analysis import Analysis
from reslint.engine.rules import Runner, Subject
from reslint.engine.selection import Chosen, Selection
from reslint.sizing.recommend import Resize, resized
from reslint.sources.applied import Applied
from reslint.sources.namespaces import tenancies

# Only a warning for `check`, but a limit that the heap does not fit in must not be written.
_FATAL = ("heap-too-large",)
# Measured against the same usage, these only repeat what is left unchanged.
_SILENT = ("under-provisioned", "over-provisioned", "missing-requests", "missing-memory-limit")


class Problem(NamedTuple):
    rule: str
    message: str
    # Whether it keeps the change from being written.
    blocks: bool
    # None for the sum of a namespace.
    applied: Applied | None = None
    container: str | None = None

    def __str__(self) -> str:
        return f"{self.message} [{self.rule}]"


Problems = dict[object, Problem]


class Model:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._runner = Runner(analysis, Selection(analysis.settings, analysis.repository))
        # Environments that hold the same file share its workloads, so an edit reaches them all.
        self._copies: dict[int, list[Applied]] = defaultdict(list)
        for applied in analysis.all_workloads:
            self._copies[id(applied.workload)].append(applied)
        self._has_quotas = any(m.object.meta.kind == "ResourceQuota" for a in self._all for m in a.scope.matches)
        self._tried: dict[tuple[Applied, frozenset[Resize]], tuple[Applied, Problems]] = {}
        self._of_quotas_today = self._of_quotas({})

    @property
    def _all(self) -> Sequence[Applied]:
        return self._analysis.all_workloads

    def new_problems(self, resizes: Iterable[Resize]) -> list[Problem]:
        """With all of these made together."""
        by_workload: dict[Applied, set[Resize]] = defaultdict(set)
        for resize in resizes:
            for applied in self._copies[id(resize.applied.workload)] if resize.changes else ():
                by_workload[applied].add(resize)
        found: list[Problem] = []
        changed = {}
        for applied, own in by_workload.items():
            changed[applied], problems = self._try(applied, frozenset(own))
            today = self._try(applied, frozenset())[1]
            found += (problem for key, problem in problems.items() if key not in today)
        found += (problem for key, problem in self._of_quotas(changed).items() if key not in self._of_quotas_today)
        return list(dict.fromkeys(found))

    def _rules(self, applied: Applied) -> Iterator[Chosen]:
        """Those that the config chooses. Kubernetes refuses a pod whether or not a rule is ignored."""
        chosen = self._runner.chosen(Subject(applied.unit, applied.source, applied.manifest, applied))
        for rule in RULES.values():
            own = chosen.get(rule.id)
            if rule.level == "error" or rule.id in _FATAL:
                yield Chosen(rule, "error", own.options if own else {})
            elif own and own.level != "note" and rule.id not in _SILENT:
                yield own

    def _try(self, applied: Applied, resizes: frozenset[Resize]) -> tuple[Applied, Problems]:
        if (applied, resizes) not in self._tried:
            # In a fixed order, for where two environments want different numbers.
            after = resized(applied, sorted(resizes, key=lambda resize: resize.request)) if resizes else applied
            problems: Problems = {}
            for rule, level, options in self._rules(applied):
                for finding in rule.on_workload(after, **options) if rule.on_workload else ():
                    problem = Problem(rule.id, finding.message, level == "error", applied, finding.container)
                    problems |= {(rule.id, finding.container, field): problem for field in finding.fields or ("",)}
            self._tried[applied, resizes] = after, problems
        return self._tried[applied, resizes]

    def _of_quotas(self, changed: dict[Applied, Applied]) -> Problems:
        if not self._has_quotas:
            return {}
        originals = {after: before for before, after in changed.items()}
        everything, named = ([changed.get(a, a) for a in some] for some in (self._all, self._analysis.workloads))
        problems: Problems = {}
        for account in (a for tenancy in tenancies(everything, named) for a in tenancy.accounts if a.members):
            for rule, level, _ in self._rules(account.members[0]):
                for subject, finding in rule.on_account(account) if rule.on_account else ():
                    is_sum = rule.id == "quota-exceeded" or subject is None
                    applied = None if is_sum or subject is None else originals.get(subject, subject)
                    keys: Sequence[object] = account.exceeded(account.used("steady")) if is_sum else [applied]
                    problem = Problem(rule.id, finding.message, level == "error", applied)
                    problems |= {(rule.id, id(account.quota), key): problem for key in keys}
        return problems
