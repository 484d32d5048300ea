"""The rows and sentences of `budget` that its text and its Markdown share."""

from collections.abc import Iterator

from reslint.kube.quantity import ZERO, Quantity
from reslint.kube.resources import COMPUTE, CPU, MEMORY
from reslint.phrases import amount, amount_of, counted, listing, listing_of_some, noun
from reslint.reports.budget.records import (
    BudgetReport,
    BudgetTotal,
    NamespaceBudget,
    QuotaBudget,
    WorkloadBudget,
    summed_keys,
)
from reslint.reports.records import Quantities

NOTHING = "No workloads were found."
STAGE_NAMES = ("at rest", "scaled up", "in rollouts")
WORKLOAD_HEADINGS = ("workload", "pods", "CPU each", "memory each", "CPU", "memory")
CONSUMER_HEADINGS = ("workload", "pods", "CPU", "share", "memory", "share")
LEGEND = (
    "pods: at rest / scaled up / in rollouts, with every workload rolling at once.",
    "each: request / limit of one pod; + where some container has no limit.",
    "CPU, memory: what the pods at rest request together.",
)
_MOST_NAMED = 6


def requested(charges: Quantities, resource: str) -> Quantity:
    return charges.get(f"requests.{resource}", ZERO)


def figures(charges: Quantities) -> list[str]:
    """The CPU and the memory that are requested."""
    return [amount(name, requested(charges, name)) if requested(charges, name) else "-" for name in COMPUTE]


def _in_words(charges: Quantities) -> str:
    return listing(
        amount_of(name, requested(charges, name)) if requested(charges, name) else f"no {noun(name)}"
        for name in COMPUTE
    )


def total_sentence(total: BudgetTotal) -> str:
    steady, _, peak = total.charges
    pods = f"{counted(steady.get('pods', ZERO).value, 'pod')} of {counted(total.workloads, 'workload')}"
    at_peak = "the same" if figures(peak) == figures(steady) else _in_words(peak)
    aside = " (of the alternatives, the largest choice)" if total.has_alternatives else ""
    return f"{total.environment or 'Total'}: {_in_words(steady)} at rest, for {pods}{aside}. At the peak: {at_peak}."


def verdict(report: BudgetReport) -> str:
    """On refused pods and on the quotas. Empty if there are neither."""
    refused = {one.ref for namespace in report.namespaces for one in namespace.workloads if one.is_refused}
    refusal = f"Kubernetes refuses the pods of {counted(len(refused), 'workload')}, which the sums leave out."
    return " ".join(filter(None, (refusal if refused else "", _quota_verdict(report))))


def _quota_verdict(report: BudgetReport) -> str:
    bounded = [namespace for namespace in report.namespaces if namespace.quotas]
    over = [namespace for namespace in bounded if namespace.fullest("steady") > 1]
    tight = [namespace for namespace in bounded if namespace.fullest("steady") <= 1 < namespace.fullest("peak")]
    sentences = [
        f"Over quota {when}: {counted(len(found), 'namespace')}."
        for found, when in ((over, "at rest"), (tight, "only at the peak"))
        if found
    ]
    if sentences:
        return " ".join(sentences)
    return "Every quota holds, even at the peak." if bounded else ""


def consumer_rows(total: BudgetTotal) -> list[tuple[str, ...]]:
    def share(workload: WorkloadBudget, resource: str) -> str:
        whole = requested(total.charges.steady, resource)
        return f"{requested(workload.charges.steady, resource).nanos / whole.nanos:.0%}" if whole else ""

    rows: list[tuple[str, ...]] = []
    for workload in total.largest:
        cpu, memory = figures(workload.charges.steady)
        rows.append(
            (str(workload.ref), f"{workload.pods.steady:,}", cpu, share(workload, CPU), memory, share(workload, MEMORY))
        )
    return rows


def _each(workload: WorkloadBudget, key: str) -> str:
    side, _, resource = key.partition(".")
    if key in workload.unknown:
        return "?"
    if not (found := workload.pod.get(key)):
        return "-"
    return amount(key, found) + ("+" if side == "limits" and resource in workload.unbounded else "")


def workload_row(workload: WorkloadBudget) -> tuple[str, ...]:
    counts, used = workload.pods, workload.charges.steady
    pods = "/".join(map(str, counts)) if counts.peak != counts.steady else str(counts.steady)
    return (
        f"{workload.ref.kind} {workload.ref.name}",
        "refused" if workload.is_refused else pods,
        *(f"{_each(workload, f'requests.{name}')}/{_each(workload, f'limits.{name}')}" for name in COMPUTE),
        *figures(used),
    )


def sum_rows(namespace: NamespaceBudget) -> list[tuple[str, ...]]:
    stages = namespace.charges
    return [(key, *(amount(key, used.get(key, ZERO)) for used in stages)) for key in summed_keys(stages.peak)]


def quota_rows(quota: QuotaBudget) -> Iterator[tuple[str, Quantity, list[Quantity]]]:
    return ((key, quota.hard[key], [used[key] for used in quota.charges]) for key in quota.charges.steady)


def quota_title(quota: QuotaBudget) -> str:
    return f"ResourceQuota {quota.name}" + (f" ({', '.join(quota.scopes)})" if quota.scopes else "")


def overview(namespace: NamespaceBudget) -> Iterator[str]:
    if classes := [f"{count:,} {name}" for name, count in namespace.qos.items() if count]:
        yield f"QoS classes at rest: {', '.join(classes)}."
    if ratios := [f"{ratio:.12g}× for {noun(resource)}" for resource, ratio in namespace.limit_ratios.items()]:
        yield f"Limits over requests, in limited pods: {listing(ratios)}."
    free = namespace.unbounded
    groups = {"CPU and memory": free[CPU]} if free[CPU] == free[MEMORY] else {noun(r): free[r] for r in COMPUTE}
    for what, names in groups.items():
        if len(names) == len(namespace.workloads) > 1:
            yield f"Unbounded in {what}: every workload."
        elif names:
            yield f"Unbounded in {what}: {listing_of_some(names, _MOST_NAMED)}."
