"""The rule on CPU limits that freeze a container, by its settings or by measurement."""

from collections.abc import Iterator

from reslint.checks.runtimes import stated_throttling
from reslint.checks.usage import basis_of, finding_on_value, is_held_back
from reslint.finding import Finding
from reslint.kube.downward import effective_limit
from reslint.kube.resources import CPU
from reslint.model.admitted import AdmittedWorkload
from reslint.phrases import shown


def cpu_throttling(
    admitted: AdmittedWorkload, *, threads_per_core: float, throttled_percent: float
) -> Iterator[Finding]:
    """A measurement takes the place of what the container's settings only suggest."""
    findings = {finding.container: finding for finding in stated_throttling(admitted, threads_per_core)}
    for container in admitted.pod.containers if admitted.usage else ():
        measured, limit = admitted.usage.get(container.name), effective_limit(admitted.pod, container, CPU)
        if measured and limit and is_held_back(measured, throttled_percent):
            message = (
                f"the CPU limit of {shown(CPU, limit)} froze it in {measured.mean_throttled:.0%} of the periods "
                f"in which it ran (mean of {basis_of(measured, 'throttled')})"
            )
            stated = findings.get(container.name)
            advice = stated.help if stated else "raise limits.cpu, or remove it and keep the request"
            findings[container.name] = finding_on_value(admitted, container, "limits.cpu", limit, message, advice)
    yield from findings.values()
