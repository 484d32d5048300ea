import pytest

from tests.checks.support import GUARANTEED, check, container, fixed, init, only, pod, rules, seen, workload
from tests.support import HEALTHY, limit_range, needs


def cpu(request, limit=None):
    limits = "memory: 1Gi" + ("" if limit is None else f", cpu: {limit} ")
    return f"{{requests: {{cpu: {request}}}, limits: {{{limits}}}}}"


def test_a_request_above_its_limit(project):
    found = only(project, workload(cpu("101m", "0.1")))
    assert (found.rule, found.level, found.line, found.marked) == ("request-exceeds-limit", "error", 11, "101m")
    assert found.message == "CPU request 101m is above the limit of 0.1, so Kubernetes refuses every pod"
    assert found.related == [("the CPU limit", "0.1")]


@pytest.mark.parametrize(("request_", "limit"), [("100m", "0.1"), ("1", "1000m"), ("0", "1"), ("2", None)])
def test_a_request_within_its_limit(project, request_, limit):
    assert rules(project, pod(cpu(request_, limit))) == []


def test_bytes_are_shown_where_the_units_hide_the_difference(project):
    found = only(project, pod("{requests: {cpu: 1, memory: 1Gi}, limits: {memory: 1G}}"))
    assert f"1Gi ({2**30:,} bytes) is above the limit of 1G ({10**9:,})" in found.message
    assert "bytes" not in only(project, pod("{requests: {cpu: 1, memory: 2Gi}, limits: {memory: 1G}}")).message


@pytest.mark.parametrize(("limit", "marked"), [("0", "0"), ("m", "m"), ("", "cpu")])
def test_a_limit_of_zero_is_the_half_to_change(project, limit, marked):
    found = only(project, pod(cpu("100m", limit)))
    assert (found.rule, found.marked, found.related) == ("request-exceeds-limit", marked, [("the CPU request", "100m")])
    assert "not the same as none" in found.help
    # A client-side apply prunes a null, and the pod is then accepted.
    assert (found.level, "client-side" in found.help) == ("error", limit == "")


@needs("helm")
def test_helm_sends_an_empty_limit(project):
    project.write("chart/Chart.yaml", "apiVersion: v2\nname: api\nversion: 1.0.0\n")
    project.write("chart/templates/pod.yaml", pod(cpu("100m", "{{ .Values.cpu }}")))
    assert [(found["rule"], found["severity"]) for found in project.findings()] == [("request-exceeds-limit", "error")]


def test_a_forgotten_m_is_not_met_with_a_larger_limit(project):
    assert only(project, pod(cpu("500", "1"))).help == "write 500m if millicores are meant"


def test_the_limit_may_be_a_default(project):
    found = only(project, limit_range("default: {cpu: 250m}"), pod(cpu("900m")))
    assert (found.level, found.marked) == ("error", "900m")
    assert found.related == [("the container sets no CPU limit, so it gets this one", "250m")]
    assert found.help == "set limits.cpu to 900m or more, or lower the request"


def test_the_advice_does_not_lead_past_the_maximum(project):
    found = only(project, limit_range("max: {cpu: 500m}"), pod(cpu("900m")))
    assert found.rule == "request-exceeds-limit"
    assert found.help == "lower the request: LimitRange defaults allows no limit above 500m"


def test_a_likely_limit_range_gives_a_warning_that_says_so(project):
    project.write("policy/limits.yaml", limit_range("default: {cpu: 250m}", namespace="shop"))
    project.write("apps/api.yaml", pod(cpu("900m"), namespace="shop"))
    (found,) = seen(project)
    assert (found.rule, found.level, found.path) == ("request-exceeds-limit", "warning", "apps/api.yaml")
    assert "assumes that LimitRange defaults is applied to the same cluster" in found.message


def test_what_holds_without_the_likely_limit_range_stays_an_error(project):
    project.write("policy/limits.yaml", limit_range("default: {cpu: 250m}", namespace="shop"))
    project.write("apps/api.yaml", pod(cpu("900m", "500m"), namespace="shop"))
    (found,) = seen(project)
    assert found.level == "error"
    assert "assumes" not in found.message


def test_a_sample_limit_range_does_not_reach_another_file(project):
    project.write("limits.yaml", limit_range("default: {cpu: 250m}"))
    assert rules(project, pod(cpu("900m"))) == []


def test_an_injected_proxy_is_mended_by_annotation(project):
    meta = "labels: {sidecar.istio.io/inject: 'true'}, annotations: {sidecar.istio.io/proxyCPU: 1500m}"
    found = only(project, workload(meta=meta), limit_range("default: {cpu: 1}"))
    assert (found.level, found.marked, found.container) == ("warning", "1500m", "istio-proxy")
    assert found.help == "set the pod annotation sidecar.istio.io/proxyCPULimit to 1500m or more"


def test_at_pod_level(project):
    found = only(project, pod("", spec="resources: {requests: {cpu: 2}, limits: {cpu: 1, memory: 1Gi}}"))
    assert (found.marked, found.container) == ("2", None)
    assert found.message.startswith("pod-level CPU request 2 is above the limit of 1")


def test_the_pod_level_request_defaults_to_the_total(project):
    spec = "resources: {limits: {cpu: 1500m, memory: 2Gi}}"
    found = only(project, pod(GUARANTEED, others=container("other", GUARANTEED), spec=spec))
    assert (found.rule, found.marked) == ("request-exceeds-limit", "1500m")
    assert found.help.startswith("raise the pod's limit to 2 or more")


def test_in_a_patch(project):
    patch = workload(cpu("2", "1")).replace("        image: example.com/app:1\n", "")
    assert [(found.rule, found.marked) for found in check(project, patch)] == [("request-exceeds-limit", "2")]


def limits(more):
    return pod(f"{{limits: {{cpu: 1, memory: 1Gi, {more}}}}}")


def requests(more):
    return pod(HEALTHY.replace("requests: {", f"requests: {{{more}, "))


def resize(*entries, spec=""):
    listed = ", ".join(f"{{resourceName: {name}, restartPolicy: {policy}}}" for name, policy in entries)
    return pod(more=f"resizePolicy: [{listed}]", spec=spec)


def reading(reference):
    return pod(more=f"env: [{{name: SIZE, valueFrom: {{resourceFieldRef: {{{reference}}}}}}}]")


@pytest.mark.parametrize(
    ("text", "marked", "says"),
    [
        (limits("gpu: 1"), "gpu", "is not a resource"),
        (limits("nvidia.com/gpu: 0.5"), "0.5", "is not a whole number"),
        (requests("nvidia.com/gpu: 2"), "2", "has no limit"),
        (limits("nvidia.com/gpu: 1}, requests: {nvidia.com/gpu: 2"), "2", "differs from its limit of 1"),
        (limits("hugepages-2Mi: 3Mi"), "3Mi", "not a whole number of 2Mi pages"),
        (pod(spec=init("{limits: {hugepages-2Mi: 4Mi}}")), "4Mi", "neither CPU nor memory"),
        (pod(spec="resources: {requests: {cpu: 50m}}"), "50m", "less than the containers' total of 100m"),
        (pod(cpu("1", "3"), spec="resources: {limits: {cpu: 2}}"), "3", "above the pod-level limit of 2"),
        (pod(spec="resources: {limits: {cpu: 1, ephemeral-storage: 1Gi}}"), "ephemeral-storage", "at pod level"),
        (pod(spec="os: {name: windows}\nresources: {limits: {cpu: 1}}"), "resources", "a Windows pod"),
        (resize(("gpu", "NotRequired")), "gpu", "cannot name"),
        (resize(("cpu", "NotRequired"), ("cpu", "NotRequired")), "cpu", "twice"),
        (resize(("cpu", "Restart")), "Restart", "is not a resize policy"),
        (resize(("cpu", "RestartContainer"), spec="restartPolicy: Never"), "RestartContainer", "contradicts"),
        (reading("resource: limit.cpu"), "limit.cpu", "cannot read"),
        (reading("resource: limits.memory, divisor: 2Mi"), "2Mi", "is not a divisor"),
        (pod(spec="overhead: {cpu: 250m}"), "250m", "no RuntimeClass defines one"),
    ],
)
def test_other_refusals(project, text, marked, says):
    found = only(project, text)
    assert (found.rule, found.level, found.marked) == ("invalid-resources", "error", marked)
    assert says in found.message
    assert found.message.endswith("so Kubernetes refuses the pod")


@pytest.mark.parametrize(
    "text",
    [
        limits("nvidia.com/gpu: 1"),
        limits("hugepages-2Mi: 100Mi, ephemeral-storage: 1Gi"),
        resize(("cpu", "NotRequired"), ("memory", "RestartContainer")),
        reading("resource: limits.memory, divisor: 1Mi"),
        reading("resource: requests.cpu, divisor: 1m"),
        pod(spec="runtimeClassName: kata\noverhead: {cpu: 250m}"),
        # The limits of containers may add up to more than the pod's.
        pod(cpu("100m", "1"), others=container("other", cpu("100m", "1")), spec="resources: {limits: {cpu: 1}}"),
    ],
)
def test_what_the_server_accepts(project, text):
    assert rules(project, text) == []


@pytest.mark.parametrize(
    ("right", "wrong", "flag"),
    [("cpu", "CPU", "--fix"), ("memory", "mem", "--unsafe-fixes"), ("memory", "memroy", "--unsafe-fixes")],
)
def test_a_misspelt_name_is_not_also_missing(project, right, wrong, flag):
    good = pod("{limits: {cpu: 1, memory: 1Gi}}")
    bad = good.replace(right, wrong)
    found = only(project, bad)
    assert (found.rule, found.marked, found.help) == ("invalid-resources", wrong, f"write `{right}`")
    assert fixed(project, "--fix") == (good if flag == "--fix" else bad)
    assert fixed(project, "--unsafe-fixes") == good


def test_a_rename_that_would_repeat_a_key_is_not_offered(project):
    assert rules(project, limits("CPU: 2")) == ["invalid-resources"]
    assert fixed(project, "--unsafe-fixes") == limits("CPU: 2")


@pytest.mark.parametrize(("version", "says"), [("1.33", "refuses the pod"), ("1.34", "is dropped")])
def test_a_misspelt_sidecar(project, version, says):
    text = pod(spec=init(HEALTHY, more="restartPolicy: always"))
    found = only(project, text, flags=("--kubernetes-version", version))
    assert (found.rule, found.marked) == ("invalid-resources", "always")
    assert says in found.message
