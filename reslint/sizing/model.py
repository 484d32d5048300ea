"""Running recommendations through the model: what the rules would find that they do not find today."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reslint.engine.analysis import Analysis
from reslint.engine.trial import Trial
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import deployed_namespaces
from reslint.sizing.recommend import Resize, resized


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
        self._trial = Trial(analysis)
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

    def _try(self, admitted: AdmittedWorkload, resizes: frozenset[Resize]) -> tuple[AdmittedWorkload, Problems]:
        if (admitted, resizes) not in self._tried:
            # In a fixed order, for where two environments want different numbers.
            after = resized(admitted, sorted(resizes, key=lambda resize: resize.request)) if resizes else admitted
            problems: Problems = {}
            for finding, blocks, _ in self._trial.of_workload(after):
                problem = Problem(finding.rule, finding.message, blocks, admitted, finding.container)
                problems |= {(finding.rule, finding.container, field): problem for field in finding.fields or ("",)}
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
            for finding, blocks, subject in self._trial.of_quota(charges):
                admitted = subject and originals.get(subject, subject)
                keys: Sequence[object] = [admitted] if admitted else charges.exceeded(charges.used("steady"))
                problem = Problem(finding.rule, finding.message, blocks, admitted)
                problems |= {(finding.rule, id(charges.quota), key): problem for key in keys}
        return problems
