"""What a finding is about."""

from typing import NamedTuple

from reslint.finding import Finding
from reslint.manifest.records import Manifest
from reslint.model.admitted import AdmittedWorkload
from reslint.model.units import Source, Unit


class Subject(NamedTuple):
    unit: Unit
    source: Source
    manifest: Manifest
    admitted: AdmittedWorkload | None = None

    @classmethod
    def of(cls, admitted: AdmittedWorkload) -> "Subject":
        return cls(admitted.unit, admitted.source, admitted.manifest, admitted)

    @property
    def namespace(self) -> str | None:
        return self.unit.namespace_of(self.source, self.manifest.meta)


SubjectFinding = tuple[Subject, Finding]
