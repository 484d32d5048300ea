"""Quick tests for whether a check could find anything, so that most subjects neither run it nor load its topic.

Each may say yes too often, and must never say no where its checks would report.
"""

from reslint.checks.runtime_facts import runtime_facts
from reslint.kube.autoscaling import HorizontalAutoscaler
from reslint.kube.limitrange import LimitRange
from reslint.kube.quota import ResourceQuota
from reslint.manifest.records import Manifest
from reslint.model.admitted import AdmittedWorkload


def has_limit_range(admitted: AdmittedWorkload) -> bool:
    return admitted.scope.first(LimitRange) is not None


def has_quota(admitted: AdmittedWorkload) -> bool:
    return admitted.scope.first(ResourceQuota) is not None


def has_admission_policy(admitted: AdmittedWorkload) -> bool:
    return admitted.scope.admission_policies is not None


def has_autoscaler(admitted: AdmittedWorkload) -> bool:
    return admitted.scope.first(HorizontalAutoscaler) is not None


def has_runtime(admitted: AdmittedWorkload) -> bool:
    return bool(runtime_facts(admitted))


def has_runtime_or_usage(admitted: AdmittedWorkload) -> bool:
    return bool(admitted.usage) or has_runtime(admitted)


def has_runtime_in_fragment(manifest: Manifest) -> bool:
    return any(block.configured for block in manifest.blocks)


def has_sized_volume(admitted: AdmittedWorkload) -> bool:
    return any(volume.size_limit for volume in admitted.pod.volumes)


def reads_own_resources(admitted: AdmittedWorkload) -> bool:
    """Through the downward API."""
    pod = admitted.pod
    variables = (variable for container in pod.containers for variable in container.env)
    return any(variable.resource_field for variable in variables) or any(one.resource_fields for one in pod.volumes)


def has_extended_resource(admitted: AdmittedWorkload) -> bool:
    return any("/" in name for container in admitted.pod.containers for name in container.resources.limits)


def has_rendered_container_without_image(admitted: AdmittedWorkload) -> bool:
    return admitted.source.render is not None and not all(one.image for one in admitted.workload.pod.containers)
