"""Generated cases go to a real API server and to reslint, and the answers must be the same.

RESLINT_LIVE_CASES sets how many, and RESLINT_LIVE_SEED which.
"""

import contextlib
import os
from collections import Counter, defaultdict
from typing import NamedTuple

import pytest

from tests.kube.amounts import non_zero, sides
from tests.live.generator import DEFAULT_PRIORITY, DEFAULT_STORAGE, PRIORITY_CLASSES, Generator
from tests.live.objects import as_yaml, claim, claims_of, document, pod, pod_of
from tests.live.server import wait_until
from tests.support import needs

pytestmark = needs("kube-apiserver", "etcd")

CASES = int(os.environ.get("RESLINT_LIVE_CASES", 600))
SEED = os.environ.get("RESLINT_LIVE_SEED", "1")
BATCH = 300
# Errors on objects that the server takes.
ACCEPTED_BY_DESIGN = "rollout-blocked-by-quota,autoscaler-target-missing"
# So is this one, and it also stands for any refusal that follows from the wrong amount.
WRONG_UNIT = "wrong-unit"
QUOTA_RULES = {"quota-requires-resources", "quota-exceeded"}


class Answers(NamedTuple):
    # By question, such as "QoS".
    values: dict
    # Why the server refuses, or what reslint finds.
    messages: list
    # The questions on which a wrong unit stands for a refusal.
    covered: tuple = ()


@contextlib.contextmanager
def priority_classes(server, namespace, classes):
    def priority(**spec):
        stored = server.create(pod(namespace, [{}], **spec), dry_run=True).stored
        return stored and stored["spec"]["priority"]

    for each in classes:
        server.must_create(each)
    last = classes[-1]
    wait_until(lambda: priority(priorityClassName=last["metadata"]["name"]) == last["value"], "the PriorityClasses")
    try:
        yield
    finally:
        for each in classes:
            server.delete(each)
        wait_until(lambda: priority(priorityClassName=last["metadata"]["name"]) is None, "their deletion")


@contextlib.contextmanager
def storage_classes(server, namespace, classes):
    def default():
        return server.create(claim(namespace, "probe", "1Gi"), dry_run=True).stored["spec"].get("storageClassName")

    for each in classes:
        server.must_create(each)
        wait_until(default, "the default StorageClass")
    try:
        yield
    finally:
        for each in classes:
            server.delete(each)
        wait_until(lambda: not default(), "its deletion")


def title(kind, name):
    return f"{kind} {name} is valid"


def ask_server(server, cases):
    answers = {case.namespace: Answers({}, []) for case in cases}
    quotas, pods, claims, without_class = defaultdict(list), {}, defaultdict(list), set()

    def create(case, sent, **options):
        reply = server.create(sent, **options)
        answers[case.namespace].messages.extend(filter(None, [reply.message]))
        return reply.stored

    for case in cases:
        server.namespace(case.namespace)
    for case in cases:
        for policy in case.policies:
            stored = create(case, policy)
            if policy["kind"] != "RuntimeClass":
                answers[case.namespace].values[title(policy["kind"], policy["metadata"]["name"])] = bool(stored)
            elif not stored:
                without_class.add(case.namespace)
            if stored and policy["kind"] == "ResourceQuota":
                quotas[case.namespace].append(stored)
    server.settle()
    # A quota does nothing until it has a status, so these verdicts leave quotas aside.
    for case in cases:
        values = answers[case.namespace].values
        for other in case.others:
            is_valid = values[title(other["kind"], other["metadata"]["name"])] = bool(create(case, other, dry_run=True))
            if is_valid and other["kind"] == "PersistentVolumeClaim":
                claims[case.namespace].append(other)
        sent, stored = case.workload, create(case, case.workload, dry_run=True)
        if stored and sent["kind"] != "Pod":
            sent = pod_of(stored)
            stored = create(case, sent, dry_run=True)
        values["no error"] = bool(stored)
        # reslint takes a RuntimeClass that it cannot read for one that the cluster has.
        if case.namespace not in without_class:
            values["admitted"] = bool(stored)
        if stored:
            spec = stored["spec"]
            # A template that makes no pod is still held against the LimitRanges.
            made = claims_of(case.workload, sent["spec"], case.pods or 1)
            taken = [each for each in made if create(case, each, dry_run=True)]
            values["no error"] = taken == made
            claims[case.namespace] += taken if case.pods else []
            values["QoS"] = stored["status"]["qosClass"]
            values["pod level"] = sides(spec.get("resources"))
            values["overhead"] = non_zero(spec.get("overhead"))
            values |= {c["name"]: sides(c["resources"]) for c in spec["containers"] + spec.get("initContainers", [])}
            pods[case.namespace] = [
                document("v1", "Pod", f"web{index}", case.namespace, spec=sent["spec"]) for index in range(case.pods)
            ]
            for quota in quotas[case.namespace]:
                server.activate(quota)
    server.settle()
    for case in cases:
        values = answers[case.namespace].values
        # While a LimitRange is invalid, reslint holds back what its defaults might settle.
        has_defaults = all(answer for question, answer in values.items() if question.startswith("LimitRange"))
        if pods.get(case.namespace) and quotas[case.namespace] and has_defaults:
            values["fits its quotas"] = all(
                create(case, each) for each in pods[case.namespace] + claims[case.namespace]
            )
            for quota in quotas[case.namespace] if values["fits its quotas"] else ():
                values[f"{quota['metadata']['name']} used"] = non_zero(server.get(quota)["status"].get("used"))
    return answers


def ask_reslint(project, cases, classes, version):
    flag = ("--kubernetes-version", "{}.{}".format(*version))
    for case in cases:
        project.write(f"{case.namespace}.yaml", as_yaml([*classes, *case.policies, case.workload, *case.others]))
    errors = defaultdict(list)
    for finding in project.findings(*flag, "--ignore", ACCEPTED_BY_DESIGN):
        assert finding["rule"] != "not-checked", finding
        # It is no error where a feature gate could allow the autoscaler, or where that may be a patch.
        if finding["severity"] == "error" or finding["rule"] == "invalid-autoscaler":
            errors[finding["location"]["path"].removesuffix(".yaml")].append(finding)
    explained = {workload["namespace"]: workload for workload in project.json("explain", *flag)["workloads"]}
    budgets = {namespace["name"]: namespace["quotas"] for namespace in project.json("budget", *flag)["namespaces"]}
    return {
        case.namespace: read_answers(case, errors[case.namespace], explained[case.namespace], budgets) for case in cases
    }


def read_answers(case, errors, explained, budgets):
    refusals = [error for error in errors if error["rule"] not in (*QUOTA_RULES, WRONG_UNIT)]
    faulty = {(error["object"]["kind"], error["object"]["name"]) for error in refusals}
    policies = [(policy["kind"], policy["metadata"]["name"]) for policy in case.policies + case.others]
    values = {
        **{title(*policy): policy not in faulty for policy in policies},
        "admitted": explained["admitted"],
        # A pod is refused along with its RuntimeClass, and one error is enough for both.
        "no error": faulty.isdisjoint([(case.workload["kind"], "web"), ("RuntimeClass", case.namespace)]),
        "QoS": explained["qos"],
        "pod level": sides(explained["pod_level"]),
        "overhead": non_zero(explained["overhead"]),
        **{container["name"]: sides(container) for container in explained["containers"]},
        "fits its quotas": QUOTA_RULES.isdisjoint(error["rule"] for error in errors),
        **{f"{quota['name']} used": non_zero(quota["steady"]) for quota in budgets.get(case.namespace, [])},
    }
    wrong = [title(error["object"]["kind"], error["object"]["name"]) for error in errors if error["rule"] == WRONG_UNIT]
    messages = [f"{error['rule']}: {error['message']}" for error in errors]
    return Answers(values, messages, (*wrong, "no error", "fits its quotas") if wrong else ())


def disagreement(case, expected, got):
    sent = [*case.policies, case.workload, *case.others]
    for question, answer in expected.values.items():
        if got.values.get(question) != answer and not (answer is False and question in got.covered):
            return (
                f"{case.namespace}, {question}: the server says {answer}, reslint {got.values.get(question)}\n"
                f"server: {expected.messages}\nreslint: {got.messages}\n{as_yaml(sent)}"
            )
    return None


def outcomes(answers):
    for question, answer in answers.values.items():
        if question.endswith("is valid"):
            yield question.split()[0], answer
        elif question in ("admitted", "QoS", "fits its quotas"):
            yield question, answer
        elif question == "storage used":
            yield "charges for claims", bool(answer)


@pytest.mark.parametrize("first", range(0, CASES, BATCH))
def test_reslint_agrees_with_the_server(server, namespace, project, record_testsuite_property, first):
    version = server.version()
    cases = [Generator(SEED, number, version).case() for number in range(first, min(first + BATCH, CASES))]
    # A global default reaches every namespace, so it comes and goes with the batch.
    classes = PRIORITY_CLASSES + ([DEFAULT_PRIORITY] if first // BATCH % 2 else [])
    storage = [] if first // BATCH % 2 else [DEFAULT_STORAGE]
    with priority_classes(server, namespace, classes), storage_classes(server, namespace, storage):
        expected = ask_server(server, cases)
    got = ask_reslint(project, cases, classes + storage, version)

    seen = Counter(outcome for answers in expected.values() for outcome in outcomes(answers))
    for (question, answer), count in seen.items():
        record_testsuite_property(f"{question}: {answer}", count)
    wrong = [text for case in cases if (text := disagreement(case, expected[case.namespace], got[case.namespace]))]
    if wrong:
        pytest.fail(f"seed {SEED}: {len(wrong)} of {len(cases)} disagree\n\n" + "\n".join(wrong), pytrace=False)

    # Agreement means little unless the generator reaches every answer.
    if len(cases) == BATCH:
        assert min(seen["admitted", True], seen["admitted", False]) >= BATCH // 4, seen
        for question in ("LimitRange", "ResourceQuota", "HorizontalPodAutoscaler", "fits its quotas"):
            assert min(seen[question, True], seen[question, False]) >= 5, seen
        assert seen["charges for claims", True] >= 3, seen
        assert all(seen["QoS", qos] >= 5 for qos in ("Guaranteed", "Burstable", "BestEffort")), seen
