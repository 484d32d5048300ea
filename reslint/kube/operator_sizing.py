"""What is left of a pod where an operator's values cannot be relied on."""

from collections.abc import Collection

from reslint.kube.pod import Container, Pod
from reslint.kube.resources import COMPUTE, FROM_OPERATOR, SIDES, Resources, Value


def without_assumed_values(pod: Pod, assumptions: Collection[str]) -> Pod:
    """In each container that rests on one of these assumptions, whatever the object does not write is unknown."""

    def doubted(container: Container) -> Container:
        if container.operator_sizing is None or container.operator_sizing.assumes not in assumptions:
            return container
        values: dict[str, Value | None] = {f"{side}.{resource}": None for side in SIDES for resource in COMPUTE}
        for side in SIDES:
            written = container.resources.side(side).items()
            values.update((f"{side}.{name}", value) for name, value in written if value.origin != FROM_OPERATOR)
        return container._replace(resources=Resources.of_fields(values)._replace(span=container.resources.span))

    return pod._replace(containers=tuple(map(doubted, pod.containers))) if assumptions else pod
