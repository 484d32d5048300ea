"""Volcano, the Actions runner scale sets and Agones, whose objects hold whole pod templates."""

from reslint.kube.workload import Workload
from reslint.manifest.operators.rows import Defaults, Kinds, OperatorContainer, OperatorPods, Section, is_true

_TASKS = OperatorPods(
    "volcano: staging/src/volcano.sh/apis/pkg/apis/batch/v1alpha1",
    at="spec.tasks.*",
    replicas=("replicas",),
    default_replicas=0,
    templates=("template",),
)


def _runners(_: Section, workload: Workload) -> Workload:
    scale = workload.scale
    if scale.max_replicas is not None:
        return workload
    return workload._replace(
        scale=scale._replace(max_replicas=max(scale.replicas, 1)),
        uncounted=f"{workload.uncounted}, and the runners that it scales up to, since it has no maxRunners",
    )


_RUNNERS = OperatorPods(
    "actions-runner-controller: apis/actions.github.com/v1alpha1, controllers/actions.github.com/resourcebuilder.go",
    replicas=("minRunners",),
    default_replicas=0,
    max_replicas="maxRunners",
    templates=("template",),
    finish=_runners,
    uncounted="its listener, the pods that jobs start",
)

_GAME_SERVER = OperatorPods(
    "agones: pkg/gameservers/controller.go, pkg/apis/agones/v1/fleet.go, install/helm/agones/values.yaml",
    (
        OperatorContainer(
            "agones-gameserver-sidecar",
            at=None,
            defaults=Defaults({"cpu": "30m"}),
            assumes="Agones keeps its chart's defaults for the SDK sidecar",
            remedy="agones.image.sdk.cpuLimit and its like in the values of Agones",
        ),
    ),
    templates=("template",),
)
_GAME_SERVERS = _GAME_SERVER._replace(replicas=("replicas",), default_replicas=0, templates=("template.spec.template",))

KINDS: dict[str, Kinds] = {
    "batch.volcano.sh": {
        "Job": (_TASKS,),
        "CronJob": (
            _TASKS._replace(at="spec.jobTemplate.spec.tasks.*", intermittent=True, stopped=is_true("^^^suspend")),
        ),
    },
    "actions.github.com": {"AutoscalingRunnerSet": (_RUNNERS,)},
    "agones.dev": {
        "GameServer": (_GAME_SERVER,),
        "GameServerSet": (_GAME_SERVERS,),
        "Fleet": (_GAME_SERVERS._replace(strategy="strategy", uncounted="the servers that a FleetAutoscaler adds"),),
    },
}
