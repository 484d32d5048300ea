"""Running recommendations through the model: what the rules would find that they do not find today."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reslint.checks.registry import RULES
from reslint.engine.analysis import Analysis
from reslint.engine.rules import Runner, Subject
from reslint.engine.selection import Chosen, Selection
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import deployed_namespaces
from reslint.sizing.recommend import Resize, resized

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
    admitted: AdmittedWorkload | None = None
    container: str | None = None

    def __str__(self) -> str:
        return f"{self.message} [{self.rule}]"


Problems = dict[object, Problem]


class Model:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._runner = Runner(analysis, Selection(analysis.settings, analysis.repository))
        # Environments that hold the same file share its workloads, so an edit reaches them all.
        self._copies: dict[int, list[AdmittedWorkload]] = defaultdict(list)
        for admitted in analysis.all_workloads:
            self._copies[id(admitted.workload)].append(admitted)
        self._has_quotas = any(m.object.meta.kind == "ResourceQuota" for a in self._all for m in a.scope.matches)
        self._tried: dict[tuple[AdmittedWorkload, frozenset[Resize]], tuple[AdmittedWorkload, Problems]] = {}
        self._of_quotas_today = self._of_quotas({})

    @property
    def _all(self) -> Sequence[AdmittedWorkload]:
        return self._analysis.all_workloads

    def new_problems(self, resizes: Iterable[Resize]) -> list[Problem]:
        """With all of these made together."""
        by_workload: dict[AdmittedWorkload, set[Resize]] = defaultdict(set)
        for resize in resizes:
            for admitted in self._copies[id(resize.admitted.workload)] if resize.changes else ():
                by_workload[admitted].add(resize)
        found: list[Problem] = []
        changed = {}
        for admitted, own in by_workload.items():
            changed[admitted], problems = self._try(admitted, frozenset(own))
            today = self._try(admitted, frozenset())[1]
            found += (problem for key, problem in problems.items() if key not in today)
        found += (problem for key, problem in self._of_quotas(changed).items() if key not in self._of_quotas_today)
        return list(dict.fromkeys(found))

    def _rules(self, admitted: AdmittedWorkload) -> Iterator[Chosen]:
        """Those that the config chooses. Kubernetes refuses a pod whether or not a rule is ignored."""
        chosen = self._runner.chosen(Subject(admitted.unit, admitted.source, admitted.manifest, admitted))
        for rule in RULES.values():
            own = chosen.get(rule.id)
            if rule.level == "error" or rule.id in _FATAL:
                yield Chosen(rule, "error", own.options if own else {})
            elif own and own.level != "note" and rule.id not in _SILENT:
                yield own

    def _try(self, admitted: AdmittedWorkload, resizes: frozenset[Resize]) -> tuple[AdmittedWorkload, Problems]:
        if (admitted, resizes) not in self._tried:
            # In a fixed order, for where two environments want different numbers.
            after = resized(admitted, sorted(resizes, key=lambda resize: resize.request)) if resizes else admitted
            problems: Problems = {}
            for rule, level, options in self._rules(admitted):
                for finding in rule.on_workload(after, **options) if rule.on_workload else ():
                    problem = Problem(rule.id, finding.message, level == "error", admitted, finding.container)
                    problems |= {(rule.id, finding.container, field): problem for field in finding.fields or ("",)}
            self._tried[admitted, resizes] = after, problems
        return self._tried[admitted, resizes]

    def _of_quotas(self, changed: dict[AdmittedWorkload, AdmittedWorkload]) -> Problems:
        if not self._has_quotas:
            return {}
        originals = {after: before for before, after in changed.items()}
        everything, named = ([changed.get(a, a) for a in some] for some in (self._all, self._analysis.workloads))
        problems: Problems = {}
        for charges in (
            a for deployed in deployed_namespaces(everything, named) for a in deployed.quota_charges if a.members
        ):
            for rule, level, _ in self._rules(charges.members[0]):
                for subject, finding in rule.on_quota(charges) if rule.on_quota else ():
                    is_sum = rule.id == "quota-exceeded" or subject is None
                    admitted = None if is_sum or subject is None else originals.get(subject, subject)
                    keys: Sequence[object] = charges.exceeded(charges.used("steady")) if is_sum else [admitted]
                    problem = Problem(rule.id, finding.message, level == "error", admitted)
                    problems |= {(rule.id, id(charges.quota), key): problem for key in keys}
        return problems
