"""Rules on what a container's runtime asks for."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from reslint.checks.runtime_facts import ContainerFacts, fragment_facts, runtime_facts
from reslint.checks.wording import is_own, source_of
from reslint.finding import Finding, Related
from reslint.kube.cgroup import container_cgroup, throttling
from reslint.kube.pod import Container
from reslint.kube.quantity import MIB
from reslint.kube.resources import CPU, MEMORY, Value
from reslint.manifest.records import Manifest
from reslint.model.admitted import AdmittedWorkload
from reslint.phrases import decimal, noun, quoted, shown, size

if TYPE_CHECKING:
    from reslint.runtimes.records import Setting, Size


class Heap(NamedTuple):
    runtime: str
    setting: str  # as written, or "default"
    bytes: int
    limit: int | None


def heaps(admitted: AdmittedWorkload, container: Container) -> list[Heap]:
    found = []
    for one, heap in _sizes(runtime_facts(admitted)):
        if one.container.name == container.name:
            limit, setting = one.limit(MEMORY), "default" if heap.is_default else heap.setting.written
            found.append(Heap(heap.runtime, setting, heap.bytes, limit and limit.quantity.value))
    return found


def heap_too_large(admitted: AdmittedWorkload, *, heap_percent: float, headroom_mib: float) -> Iterator[Finding]:
    return _large_heaps(runtime_facts(admitted), heap_percent, headroom_mib)


def heap_too_large_in_fragment(manifest: Manifest, *, heap_percent: float, headroom_mib: float) -> Iterator[Finding]:
    for one in fragment_facts(manifest):
        yield from _large_heaps([one], heap_percent, headroom_mib)


def _large_heaps(containers: list[ContainerFacts], heap_percent: float, headroom_mib: float) -> Iterator[Finding]:
    for one, heap in _sizes(containers):
        limit = one.limit(MEMORY)
        if not limit or heap.is_default or _is_for_another(containers, one, heap):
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
            yield _finding(one, heap.setting, message, f"{advice}, or raise the memory limit", MEMORY, limit)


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


def _is_for_another(containers: list[ContainerFacts], one: ContainerFacts, heap: "Size") -> bool:
    """A setting that several containers of a pod share is taken to be written for the largest of them."""
    origin = heap.setting.origin
    if origin.field or not (heap.setting.assumes or one.container.role == "init"):
        return False

    def room(owner: ContainerFacts) -> float:
        limit = owner.limit(MEMORY)
        return limit.quantity.value if limit else float("inf")

    sharers = (
        owner
        for owner, other in _sizes(containers)
        if other.setting.origin.source == origin.source and other.bytes == heap.bytes
    )
    return any(room(owner) > room(one) for owner in sharers)


def invalid_runtime_setting(admitted: AdmittedWorkload) -> Iterator[Finding]:
    return _invalid_settings(runtime_facts(admitted))


def invalid_runtime_setting_in_fragment(manifest: Manifest) -> Iterator[Finding]:
    return _invalid_settings(fragment_facts(manifest))


def _invalid_settings(containers: Iterable[ContainerFacts]) -> Iterator[Finding]:
    for one in containers:
        from reslint.checks.runtime_mistakes import mistakes

        for finding in mistakes(one.pod, one.container, one.facts):
            yield finding._replace(container=finding.container or None, assumes=(*finding.assumes, *one.assumes))


def process_ignores_limit(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for one in runtime_facts(admitted):
        from reslint.runtimes.records import Uncapped

        for fact in one.facts if one.container.role != "init" else ():
            if not isinstance(fact, Uncapped):
                continue
            # Where both are limited, memory is the one that kills.
            resource = next((name for name in (MEMORY, CPU) if name in fact.resources and one.limit(name)), None)
            if resource and (limit := one.limit(resource)):
                message = (
                    f"{fact.cause}, whatever the {noun(resource)} limit of {shown(resource, limit)}: {fact.outcome}"
                )
                finding = _finding(one, fact.setting, message, fact.advice, resource, limit)
                related = tuple(place._replace(interchangeable=False) for place in finding.related)
                yield finding._replace(related=related, at_most="note" if fact.is_mild else "error")


def jvm_default_heap(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for one, heap in _sizes(runtime_facts(admitted)):
        limit = one.limit(MEMORY)
        if not limit or not heap.is_default or one.container.role == "init":
            continue
        setting, most = heap.setting, limit.quantity.value
        result = f"{size(heap.bytes)}, {heap.bytes * 100 // most}% of the memory limit of {shown(MEMORY, limit)}"
        if setting.name == "java":
            message = f"no heap size is set, so the JVM's heap stops at {result}"
            setting = setting._replace(assumes=("the image sets no heap size",))
        else:
            message = f"{quoted(setting.written)} has no effect with so little memory, so the heap stops at {result}"
        advice = f"set {heap.instead}" + (" or -XX:MaxRAMPercentage=75.0" if most >= 250 * MIB else "")
        yield _finding(one, setting, message, advice, MEMORY, limit)


def stated_throttling(admitted: AdmittedWorkload, threads_per_core: float) -> Iterator[Finding]:
    for one in runtime_facts(admitted):
        from reslint.runtimes.records import Threads

        container, facts, limit = one.container, one.facts, one.limit(CPU)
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
        yield _finding(one, threads.setting, message, advice, CPU, limit)


def _sizes(containers: list[ContainerFacts]) -> Iterator[tuple[ContainerFacts, "Size"]]:
    for one in containers:
        from reslint.runtimes.records import Size

        yield from ((one, fact) for fact in one.facts if isinstance(fact, Size))


def _finding(
    one: ContainerFacts, setting: "Setting", message: str, advice: str, resource: str, limit: Value
) -> Finding:
    container = one.container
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
        container.name or None,
        (setting.name, field),
        related,
        label="the runtime's setting",
        word=setting.word,
        assumes=(*setting.assumes, *one.assumes),
    )
