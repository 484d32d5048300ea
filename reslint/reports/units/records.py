"""What is deployed where, and whether it was judged."""

from typing import NamedTuple

from reslint.reports.records import Coverage
from reslint.span import Span


class UnitSummary(NamedTuple):
    name: str
    environment: str | None
    # The namespace of objects that name none, or else the one that all its workloads name.
    namespace: str | None
    # "plain", "helm", "kustomize", "flux", "argocd" or "helmfile".
    tool: str
    # Why it was not rendered, or could not be read in full. None if it was.
    why: str | None
    workloads: int
    # Where it is declared. None for a folder of plain files.
    span: Span | None

    @property
    def is_rendered(self) -> bool:
        return self.why is None


class UnitsReport(NamedTuple):
    # By environment, with those that are in none last.
    units: tuple[UnitSummary, ...]
    coverage: Coverage
