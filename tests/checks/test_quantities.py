import pytest

from tests.checks.support import check, fixed, hpa, keda, metric, metrics, namespace, only, pod, rules, vpa, workload
from tests.support import deployment, documents, limit_range, quota


def memory(text):
    return pod(f"{{limits: {{cpu: 1, memory: {text} }}}}")


def cpu(text):
    return pod(f"{{limits: {{memory: 1Gi, cpu: {text} }}}}")


def custom(resources):
    return f"apiVersion: example.com/v1\nkind: Database\nmetadata: {{name: db}}\nspec:\n  resources: {resources}\n"


@pytest.mark.parametrize(
    ("write", "text", "meant", "flag"),
    [
        (memory, "512mi", "512Mi", "--fix"),
        (memory, "512MiB", "512Mi", "--fix"),
        (memory, "1 Gi", "1Gi", "--fix"),
        (memory, "512Mii", "512Mi", "--fix"),
        (memory, "32MiMi", "32Mi", "--fix"),
        (memory, "1GB", "1Gi", "--unsafe-fixes"),
        (memory, "2g", "2Gi", "--unsafe-fixes"),
        (cpu, "2 cores", "2", "--fix"),
        (cpu, "500mcpu", "500m", "--fix"),
        (cpu, "500mi", "500m", "--unsafe-fixes"),
    ],
)
def test_an_invalid_quantity_and_its_likely_spelling(project, write, text, meant, flag):
    found = only(project, write(text))
    assert (found.rule, found.level, found.line, found.marked) == ("invalid-quantity", "error", 8, text)
    assert found.help.startswith(f"write {meant}")
    assert fixed(project, "--fix") == write(meant if flag == "--fix" else text)
    assert fixed(project, "--unsafe-fixes") == write(meant)


@pytest.mark.parametrize("text", ["unlimited", "50%", "''", "no", "[1Gi]", "-1Gi"])
def test_an_invalid_quantity_with_no_likely_spelling(project, text):
    assert rules(project, memory(text)) == ["invalid-quantity"]
    assert fixed(project, "--unsafe-fixes") == memory(text)


def test_a_negative_number_where_the_server_refuses_it(project):
    assert rules(project, quota("requests.cpu: -1")) == ["invalid-quantity"]
    volume = "volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: -1}}]"
    assert rules(project, pod(spec=volume)) == ["invalid-quantity"]
    assert rules(project, limit_range("min: {cpu: -1}")) == []


def test_values_are_checked_in_a_custom_resource_and_absence_is_not(project):
    assert rules(project, custom("{limits: {memory: 1GB}}")) == ["invalid-quantity"]
    assert rules(project, custom("{limits: {cpu: 1}}")) == []


def test_400m_is_0_4_bytes(project):
    found = only(project, memory("400m"))
    assert (found.rule, found.level, found.marked) == ("wrong-unit", "error", "400m")
    assert found.message == "memory limit 400m is 0.4 bytes: `m` means thousandths, not megabytes"
    assert fixed(project, "--fix") == memory("400Mi")


@pytest.mark.parametrize(
    ("write", "text", "means", "meant"),
    [
        (memory, "512", "512 bytes", "512Mi"),
        (memory, "4", "4 bytes", "4Gi"),
        (memory, "0.5", "0.5 bytes", "0.5Gi"),
        (memory, "2m", "0.002 bytes", "2Gi"),
        (memory, "0.5Mi", f"{2**19:,} bytes", "0.5Gi"),
        (memory, "512Ki", f"{512 * 1024:,} bytes", "512Mi"),
        (memory, "1000000", "1,000,000 bytes", None),
        (memory, "0.0005Gi", "536,871 bytes", None),
        (memory, "1e3", "1,000 bytes", None),
        (cpu, "250Mi", f"{250 * 2**20:,} cores", "250m"),
        (cpu, "250M", "250,000,000 cores", "250m"),
        (cpu, "2Gi", f"{2**31:,} cores", "2"),
        (cpu, "0.5Mi", f"{2**19:,} cores", "0.5"),
    ],
)
def test_a_wrong_unit_whose_fix_is_a_guess(project, write, text, means, meant):
    found = only(project, write(text))
    assert (found.rule, found.marked) == ("wrong-unit", text)
    assert f"is {means}" in found.message
    assert fixed(project, "--fix") == write(text)
    assert fixed(project, "--unsafe-fixes") == write(meant or text)


def test_swapped_values_are_not_given_new_units(project):
    text = pod("{limits: {cpu: 128Mi, memory: 100m}}")
    assert [found.help for found in check(project, text)] == ["swap the CPU and memory values"] * 2
    assert fixed(project, "--unsafe-fixes") == text


@pytest.mark.parametrize(
    ("side", "text", "expected"),
    [("limits", "10", ["wrong-unit"]), ("requests", "500m", ["wrong-unit"]), ("requests", "10Ki", [])],
)
def test_ephemeral_storage(project, side, text, expected):
    assert rules(project, pod().replace(f"{side}: {{", f"{side}: {{ephemeral-storage: {text}, ")) == expected


@pytest.mark.parametrize(
    "texts",
    [
        [pod("{requests: {cpu: 1, memory: 1Gi}, limits: {memory: 2048m}}")],
        [pod("{requests: {cpu: 250Mi, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}")],
        [limit_range("default: {memory: 512m}"), pod("{requests: {cpu: 1, memory: 1Gi}}")],
        [limit_range("max: {memory: 2}"), pod()],
        [limit_range("min: {cpu: 100Mi}"), pod()],
        [limit_range("min: {memory: 64Mi}"), memory("400m")],
        [limit_range("min: {memory: 64Mi}", type="Pod"), memory("400m")],
        [quota("requests.memory: 16"), workload()],
        [quota("requests.cpu: 16"), cpu("250Mi")],
        [memory("400m") + "  volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 64Mi}}]\n"],
    ],
)
def test_a_wrong_unit_owns_its_consequences(project, texts):
    assert rules(project, *texts) == ["wrong-unit"]


@pytest.mark.parametrize(
    "text",
    [
        *map(memory, ["1Mi", "5Mi", "1.5Gi", "1.1G", "400M", "129e6", "1073741824", "'1Gi'", "2800Gi", "1048576000m"]),
        *map(cpu, ["0.1", ".5", "'1'", "10m", "999999m", "1.001", "16"]),
        pod("{limits: {cpu: 220, memory: 2800Gi}}"),
        pod("{requests: {cpu: 1m, memory: 0}, limits: {memory: 1Gi}}"),
        limit_range("min: {memory: 1}, maxLimitRequestRatio: {memory: 2}"),
        limit_range("max: {cpu: 64, memory: 2Gi}"),
        quota("limits.cpu: 1000, limits.memory: 8Gi"),
    ],
)
def test_unusual_values_that_are_right(project, text):
    assert rules(project, text) == []


@pytest.mark.parametrize(
    ("write", "text", "says", "meant"),
    [
        (memory, "Mi", "has no number, so it is stored as 0", None),
        (memory, "", "has no value, so it is stored as 0", None),
        (cpu, "010", "is octal to YAML, so it is stored as 8", "10"),
        (cpu, "0.5m", "is finer than 1m, so it is stored as 1m", None),
        (cpu, "5m", "acts as 10m", None),
        (cpu, "500", "is 500 whole cores, beside 1Gi of memory", "500m"),
    ],
)
def test_a_surprising_quantity(project, write, text, says, meant):
    found = only(project, write(text))
    assert (found.rule, found.level, found.marked) == ("surprising-quantity", "warning", text or "memory")
    assert says in found.message
    assert fixed(project, "--fix") == write(text)
    assert fixed(project, "--unsafe-fixes") == write(meant or text)


def test_fractional_bytes(project):
    found = only(project, memory("1.1Gi"))
    assert (found.rule, found.level, found.marked) == ("fractional-bytes", "note", "1.1Gi")
    assert found.message.endswith(f"shows it as {1100 * 2**30}m")
    assert fixed(project, "--unsafe-fixes") == memory("1127Mi")  # 1.1 × 1024 = 1126.4


def test_how_kubernetes_prints_a_fraction_is_no_wrong_unit(project):
    assert rules(project, memory("1181116006400m")) == ["fractional-bytes"]


@pytest.mark.parametrize(("text", "less"), [("400M", "4.6% less than 400Mi"), ("1G", "6.9% less than 1Gi")])
def test_a_decimal_unit(project, text, less):
    found = only(project, memory(text), flags=("--extend-select", "decimal-memory-unit"))
    assert (found.rule, found.level, found.marked) == ("decimal-memory-unit", "note", text)
    assert found.message.endswith(less)


def test_with_wrong_unit_turned_off_its_consequences_are_reported(project):
    project.write(
        "app.yaml", documents(deployment(), limit_range("default: {memory: 1Gi}, max: {memory: 1Gi}, min: {cpu: 1Mi}"))
    )
    assert project.rules() == ["wrong-unit"]
    assert project.rules("--ignore", "wrong-unit") == ["limit-range-violation"]


def bounds(text):
    return vpa(f"resourcePolicy: {{containerPolicies: [{{containerName: app, {text}}}]}}")


@pytest.mark.parametrize(
    ("text", "rule", "marked"),
    [
        (hpa(metrics(metric("memory", "averageValue: 400m"))), "wrong-unit", "400m"),
        (hpa(metrics(metric("memory", "averageValue: 512", "app"))), "wrong-unit", "512"),
        (hpa(metrics(metric("cpu", "averageValue: 250Mi"))), "wrong-unit", "250Mi"),
        (hpa(metrics(metric("memory", "averageValue: 1GB"))), "invalid-quantity", "1GB"),
        (keda("type: memory, metricType: AverageValue, metadata: {value: 400m}"), "wrong-unit", "400m"),
        (bounds("minAllowed: {memory: 100m}"), "wrong-unit", "100m"),
        (bounds("maxAllowed: {cpu: 2, memory: 1GB}"), "invalid-quantity", "1GB"),
    ],
)
def test_the_amounts_of_an_autoscaler(project, text, rule, marked):
    found = only(project, text)
    assert (found.rule, found.level, found.marked) == (rule, "error", marked)


@pytest.mark.parametrize(
    "text",
    [
        hpa(metrics(metric("cpu", "averageValue: 400m"), metric("memory", "averageValue: 1.1Gi"))),
        hpa(
            "metrics: [{type: Pods, pods: {metric: {name: memory}, target: {type: AverageValue, averageValue: 400m}}}]"
        ),
        keda("type: memory, metricType: Utilization, metadata: {value: '80'}"),
        bounds("minAllowed: {cpu: 1m, memory: 1}, maxAllowed: {cpu: 100, memory: 1Gi}"),
    ],
)
def test_sound_amounts_of_an_autoscaler(project, text):
    assert rules(project, text) == []


@pytest.mark.parametrize(
    ("text", "rule", "container"),
    [
        (workload(meta="annotations: {sidecar.istio.io/proxyMemory: 128m}"), "wrong-unit", "istio-proxy"),
        (workload(meta="annotations: {sidecar.istio.io/proxyMemoryLimit: 1GB}"), "invalid-quantity", "istio-proxy"),
        (namespace("shop", "annotations: {config.linkerd.io/proxy-cpu-limit: 500Mi}"), "wrong-unit", "linkerd-proxy"),
    ],
)
def test_the_size_of_a_proxy_is_at_most_a_warning(project, text, rule, container):
    found = only(project, text)
    assert (found.rule, found.level, found.container) == (rule, "warning", container)
    assert all(one["admitted"] for one in project.json("explain")["workloads"])
