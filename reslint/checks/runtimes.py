"""Rules on what a container's runtime asks for."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from reslint.checks.rule import Option, Rule, RuleGroup
from reslint.checks.runtime_facts import runtime_facts
from reslint.checks.wording import is_own, source_of
from reslint.finding import Finding, Related
from reslint.kube.cgroup import container_cgroup, throttling
from reslint.kube.downward import effective_limit
from reslint.kube.pod import Container
from reslint.kube.quantity import MIB
from reslint.kube.resources import CPU, MEMORY, Value
from reslint.model.admitted import AdmittedWorkload
from reslint.phrases import decimal, quoted, shown, size

if TYPE_CHECKING:
    from reslint.runtimes.records import Setting, Size


class Heap(NamedTuple):
    runtime: str
    setting: str  # as written, or "default"
    bytes: int
    limit: int | None


def heaps(admitted: AdmittedWorkload, container: Container) -> list[Heap]:
    limit = _limit(admitted, container, MEMORY)
    return [
        Heap(h.runtime, "default" if h.is_default else h.setting.written, h.bytes, limit and limit.quantity.value)
        for owner, h in _sizes(admitted)
        if owner.name == container.name
    ]


def heap_too_large(admitted: AdmittedWorkload, *, heap_percent: float, headroom_mib: float) -> Iterator[Finding]:
    for container, heap in _sizes(admitted):
        limit = _limit(admitted, container, MEMORY)
        if not limit or heap.is_default or _is_for_another(admitted, container, heap):
            continue
        most = limit.quantity.value
        if heap.is_total:
            # The downward API rounds up to its divisor.
            is_too_large = heap.bytes > most + (MIB if heap.setting.origin.field else 0)
        else:
            is_nearly_full = heap.bytes * 100 >= most * heap_percent and most - heap.bytes < headroom_mib * MIB
            is_too_large = heap.bytes >= most or is_nearly_full
        if is_too_large:
            advice = f"write {heap.instead}" if heap.instead else "lower it"
            message = _too_large(heap, limit)
            yield _finding(container, heap.setting, message, f"{advice}, or raise the memory limit", MEMORY, limit)


def _too_large(heap: "Size", limit: Value) -> str:
    most, written = limit.quantity.value, shown(MEMORY, limit)
    if heap.bytes > most:
        # `-Xmx1G` looks equal to a limit of `1G`.
        exact = f" ({size(most)})" if limit.quantity.format != "BinarySI" and size(most) != written else ""
        share = f"above the memory limit of {written}{exact}"
    elif heap.bytes == most:
        share = "the whole memory limit"
    else:
        share = f"{heap.bytes * 100 // most}% of the memory limit of {written}"
    if heap.is_total:
        outcome = "so the container is OOM-killed before Go tries to stay under it"
    elif heap.bytes >= most:
        outcome = "so the container is OOM-killed before that size is reached"
    else:
        outcome = f"which leaves {size(most - heap.bytes)} for the rest of the process before an OOM kill"
    remark = f" ({heap.remark})" if heap.remark else ""
    return f"{quoted(heap.setting.written)} lets {heap.pool} grow to {size(heap.bytes)}{remark}, {share}, {outcome}"


def _is_for_another(admitted: AdmittedWorkload, container: Container, heap: "Size") -> bool:
    """An environment that the containers of a pod share is written for the largest of them."""
    origin = heap.setting.origin
    if origin.field or not (heap.setting.assumes or container.role == "init"):
        return False

    def room(owner: Container) -> float:
        limit = _limit(admitted, owner, MEMORY)
        return limit.quantity.value if limit else float("inf")

    sharers = (
        owner
        for owner, other in _sizes(admitted)
        if other.setting.origin.source == origin.source and other.bytes == heap.bytes
    )
    return any(room(owner) > room(container) for owner in sharers)


def invalid_runtime_setting(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for container, facts in runtime_facts(admitted):
        from reslint.checks.runtime_mistakes import mistakes

        yield from mistakes(admitted, container, facts)


def jvm_default_heap(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for container, heap in _sizes(admitted):
        limit = _limit(admitted, container, MEMORY)
        if not limit or not heap.is_default or container.role == "init":
            continue
        setting, most = heap.setting, limit.quantity.value
        result = f"{size(heap.bytes)}, {heap.bytes * 100 // most}% of the memory limit of {shown(MEMORY, limit)}"
        if setting.name == "java":
            message = f"no heap size is set, so the JVM's heap stops at {result}"
            setting = setting._replace(assumes=("the image sets no heap size",))
        else:
            message = f"{quoted(setting.written)} has no effect with so little memory, so the heap stops at {result}"
        advice = f"set {heap.instead}" + (" or -XX:MaxRAMPercentage=75.0" if most >= 250 * MIB else "")
        yield _finding(container, setting, message, advice, MEMORY, limit)


def stated_throttling(admitted: AdmittedWorkload, threads_per_core: float) -> Iterator[Finding]:
    for container, facts in runtime_facts(admitted):
        from reslint.runtimes.records import Threads

        limit = _limit(admitted, container, CPU)
        threads = max((fact for fact in facts if isinstance(fact, Threads)), key=lambda t: t.number, default=None)
        if not limit or not threads or container.role == "init" or admitted.pod.windows:
            continue
        # No process runs on less than one thread, so a part of a core counts as a whole one.
        cores = limit.quantity.value
        if threads.number <= max(threads_per_core, 1) * cores:
            continue
        cgroup = container_cgroup(admitted.pod, container, admitted.profile.cgroup)
        running, frozen = throttling(cgroup.quota or 0, cgroup.period, threads.number)
        message = (
            f"{quoted(threads.setting.written)} allows {threads.number:,} {threads.noun} under a CPU limit of "
            f"{shown(CPU, limit)}: with all of them busy, the container runs for {decimal(running, 1000)} ms and is "
            f"frozen for {decimal(frozen, 1000)} ms of every {decimal(cgroup.period, 1000)} ms"
        )
        field = threads.setting.origin.field
        is_milli = field and field.divisor and field.divisor.quantity.milli == 1
        advice = "set the divisor to 1" if is_milli else f"lower it towards {cores}, or raise the CPU limit"
        yield _finding(container, threads.setting, message, advice, CPU, limit)


def _sizes(admitted: AdmittedWorkload) -> Iterator[tuple[Container, "Size"]]:
    for container, facts in runtime_facts(admitted):
        from reslint.runtimes.records import Size

        yield from ((container, fact) for fact in facts if isinstance(fact, Size))


def _limit(admitted: AdmittedWorkload, container: Container, resource: str) -> Value | None:
    limit = effective_limit(admitted.pod, container, resource)
    return limit if limit and limit.quantity.nanos > 0 else None


def _finding(
    container: Container, setting: "Setting", message: str, advice: str, resource: str, limit: Value
) -> Finding:
    field = f"limits.{resource}"
    # Raising the limit mends nothing where the setting follows it.
    follows = setting.origin.field or "Percent" in setting.name or setting.name.endswith(("percentage", "Fraction"))
    related = source_of(field, limit, interchangeable=is_own(limit) and not follows)
    if limit.span and container.resources.limits.get(resource) is not limit:
        related = (Related(f"the pod's {field}, which each of its containers gets", limit.span, not follows),)
    return Finding(
        message,
        setting.origin.source.span,
        advice.partition(", or raise")[0] if follows else advice,
        container.name,
        (setting.name, field),
        related,
        label="the runtime's setting",
        word=setting.word,
        assumes=setting.assumes,
    )


RULES = (
    Rule(
        "heap-too-large",
        "warning",
        on_workload=heap_too_large,
        options=(Option("heap-percent", 90), Option("headroom-mib", 1024)),
        yields_to=(RuleGroup.BAD_VALUE,),
        in_sizing="blocks",
    ),
    Rule("invalid-runtime-setting", "error", on_workload=invalid_runtime_setting),
)
