"""A finding is on the line that a person edits, or else says that its place is approximate."""

import pytest

from tests.render.support import FROM_VALUES, TOO_SMALL, chart, place, places
from tests.support import HEALTHY, deployment, documents, needs, quota

pytestmark = needs("helm")
GOOD = f"resources: {HEALTHY}\n"
CONTAINERS = deployment(None).partition("      - name")[0] + "{{ toYaml .Values.containers | indent 6 }}\n"


def with_memory(action):
    return deployment(None) + (
        "        resources:\n          requests:\n            cpu: 100m\n"
        f"            memory: {action}\n          limits:\n            memory: 1Gi\n"
    )


def test_the_same_value_in_several_places(project):
    values = "".join(f"{key}: {{resources: {TOO_SMALL}}}\n" for key in ("unused", "web", "off2", "job"))
    templates = (deployment(f"{{{{ toJson .Values.{key}.resources }}}}", name=key) for key in ("job", "web"))
    chart(project, values, documents(*templates))
    project.write("app/values-prod.yaml", f"web: {{resources: {TOO_SMALL}}}")
    assert [
        (f["object"]["name"], place(project, f["location"]))
        for f in project.findings("--ignore", "unused-value")
        if f["object"]
    ] == [
        ("web", "app/values-prod.yaml:1:400m"),
        ("web", "app/values.yaml:2:400m"),
        ("job", "app/values.yaml:4:400m"),
    ]


@pytest.mark.parametrize(
    ("values", "action", "expected"),
    [
        ("a: 400m\nb: 400m\n", "{{ .Values.b | quote }}", "values.yaml:2:400m"),
        ("a: 400\nb: 400\n", "{{ .Values.b }}m", "values.yaml:2:400"),
        ("a: &size 400m\nb: *size\n", "{{ .Values.b }}", "values.yaml:1:400m"),
        ("a: &all {memory: 400m}\nb: {<<: *all}\n", "{{ .Values.b.memory }}", "values.yaml:1:400m"),
        ("a: [400m,\n  400m]\n", "{{ index .Values.a 1 }}", "values.yaml:2:400m"),
        ("a: '{{ .Values.b }}'\nb: 400m\n", "{{ tpl .Values.a . }}", "values.yaml:2:400m"),
        ("é: 400m\r\nb: 400m\r\n", "{{ .Values.b }}", "values.yaml:2:400m"),
        ("memory: 400m\n", "400m", "templates/api.yaml:14:400m"),
        ("memory: 400m\n", '{{ .Values.none | default "400m" }}', "templates/api.yaml:14:400m"),
        ("a: 200\nmemory: 400m\n", "{{ mul .Values.a 2 }}m", "templates/api.yaml:~"),
        ("a: 4\nmemory: 400m\n", "{{ .Values.a }}00m", "templates/api.yaml:~"),
    ],
)
def test_ways_to_write_a_value(project, values, action, expected):
    chart(project, values, with_memory(action))
    [found] = places(project)
    # An anchor's name may be covered with its value.
    assert found.replace("&size ", "") == f"wrong-unit@app/{expected}"


def test_a_template_that_refuses_markers_gives_an_approximate_place(project):
    guard = '{{ if ne .Values.a "400m" }}{{ fail "no" }}{{ end }}\n'
    chart(project, "a: 400m\nb: 400m\n", guard + with_memory("{{ .Values.b }}"))
    assert places(project) == ["wrong-unit@app/templates/api.yaml:~"]
    assert "approximate" in project.run("check").out


def test_a_block_in_a_tpl_string(project):
    values = (
        "cpu: 100m\nresources: |\n  requests:\n    cpu: {{ .Values.cpu }}\n    memory: 400m\n  limits: {memory: 1Gi}\n"
    )
    chart(project, values, deployment("{{ tpl .Values.resources . | nindent 10 }}"))
    assert places(project) == ["wrong-unit@app/values.yaml:5:400m"]


def test_containers_in_a_list(project):
    sizes = {"a": HEALTHY, "b": TOO_SMALL, "c": "{}"}
    items = "".join(f"- {{name: {name}, image: a, resources: {size}}}\n" for name, size in sizes.items())
    chart(project, f"containers:\n{items}", CONTAINERS)
    assert places(project) == ["wrong-unit@app/values.yaml:3:400m", "missing-requests@app/values.yaml:4:resources"]


def test_a_listed_container_with_no_block_is_found_by_its_name(project):
    chart(project, f"containers:\n- {{name: a, image: a, resources: {HEALTHY}}}\n- {{name: b, image: a}}\n", CONTAINERS)
    assert places(project) == ["missing-requests@app/values.yaml:3:b"]


def test_a_list_replaces_the_one_below_it(project):
    containers = "containers:\n- {name: a, image: a, resources: {}}\n"
    chart(project, containers, CONTAINERS)
    project.write("app/values-prod.yaml", containers)
    assert places(project, "--values", "app/values-prod.yaml") == ["missing-requests@app/values-prod.yaml:2:resources"]


def test_an_absent_value_is_placed_at_its_own_block(project):
    guarded = "        {{- with .Values.web.resources }}\n        resources: {{ toJson . }}\n        {{- end }}\n"
    chart(project, "job:\n  resources: {}\nweb:\n  resources: {}\n", deployment(None) + guarded)
    assert places(project) == ["missing-requests@app/values.yaml:4:resources"]


def test_an_absent_value_with_no_block_is_placed_in_the_template(project):
    chart(project, "resources: {}\n", deployment(None))
    assert places(project) == ["missing-requests@app/templates/api.yaml:9:app"]


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("resources:\n  limits:\n    memory: 64Mi\n", "request-exceeds-limit@app/values-prod.yaml:3:64Mi"),
        ("resources:\n  requests:\n    memory: 1Gi\n", "request-exceeds-limit@app/values-prod.yaml:3:1Gi"),
        ("\nresources:\n  limits: null\n", "missing-memory-limit@app/values-prod.yaml:1:resources"),
        ("resources: null\n", "missing-requests@app/values-prod.yaml:1:resources"),
        ("resources:\n  limit:\n    memory: 1Gi\n", "misplaced-field@app/values-prod.yaml:2:limit"),
        ("resources:\n  limits:\n    memory: 1GB\n", "invalid-quantity@app/values-prod.yaml:3:1GB"),
        ("resources:\n  limits:\n    memory: 1 Gi\n", "invalid-quantity@app/values-prod.yaml:3:1 Gi"),
        ("resources:\n  limits:\n    memory: lots\n", "invalid-quantity@app/values-prod.yaml:3:lots"),
        ("resources:\n  limits:\n    memory: 1000000\n", "wrong-unit@app/values-prod.yaml:3:1000000"),
    ],
)
def test_the_values_file_that_causes_a_finding_is_its_place(project, override, expected):
    chart(project)
    project.write("app/values-prod.yaml", override)
    assert places(project) == [expected]


def test_a_misspelt_key_in_the_template(project):
    chart(project, template=deployment(FROM_VALUES).replace("  resources:", "  resource:"))
    assert places(project) == ["misplaced-field@app/templates/api.yaml:11:resource"]


@pytest.mark.parametrize(
    ("values", "field", "expected"),
    [
        ("a: -Xmx2g\nb: -Da=b -Xmx2g\n", 'env: [{name: JAVA_TOOL_OPTIONS, value: "{{ .Values.b }}"}]', "3:-Xmx2g"),
        ("a: 2g\nb: 2g\n", 'env: [{name: JAVA_TOOL_OPTIONS, value: "-Xmx{{ .Values.b }}"}]', "3:2g"),
        ("a: [java, -Xmx2g]\nb: [java, -Xmx2g]\n", "command: {{ toJson .Values.b }}", "3:-Xmx2g"),
    ],
)
def test_variables_and_arguments(project, values, field, expected):
    chart(project, GOOD + values, deployment(FROM_VALUES) + f"        {field}\n")
    assert places(project) == [f"heap-too-large@app/values.yaml:{expected}"]


def test_replicas_and_the_line_of_a_quota(project):
    workload = deployment(FROM_VALUES, replicas="{{ .Values.replicaCount }}")
    chart(
        project,
        f"{GOOD}other: 1\nreplicaCount: 1\ncores: 1\n",
        documents(workload, quota("requests.cpu: {{ .Values.cores }}")),
    )
    project.write("app/values-prod.yaml", "workers: 20\nreplicaCount: 20\n")
    [finding] = project.findings()
    shown = {place(project, one["location"]) for one in (finding, *finding["related"])}
    assert finding["rule"] == "quota-exceeded"
    assert shown == {"app/values-prod.yaml:2:20", "app/values.yaml:4:1"}


def test_the_target_of_an_autoscaler(project):
    chart(project, "resources: {requests: {cpu: 1}, limits: {cpu: 1, memory: 1Gi}}\nport: 150\ntarget: 150\n")
    project.write(
        "app/templates/hpa.yaml",
        """
        apiVersion: autoscaling/v1
        kind: HorizontalPodAutoscaler
        metadata: {name: app}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}
          maxReplicas: 3
          targetCPUUtilizationPercentage: {{ .Values.target }}
        """,
    )
    assert places(project, "--ignore", "replicas-with-autoscaler") == ["hpa-target-unreachable@app/values.yaml:3:150"]


def test_a_fix_edits_the_values_file(project):
    chart(project, f"unused: 400m\nresources: {TOO_SMALL.replace('128Mi', '1Gi')}\n")
    assert project.run("check", "--fix").code == 0
    assert project.read("app/values.yaml").startswith("unused: 400m\nresources: {requests: {cpu: 100m, memory: 400Mi}")


@pytest.mark.parametrize(
    ("action", "count"),
    [
        ("{{ toYaml .Values.resources | nindent 8 }}", 2),
        ("{{ toJson .Values.resources.limits }}", 1),
        ("{requests: {{ toJson .Values.resources }} }", 2),
    ],
)
def test_sound_values_that_the_template_misplaces(project, action, count):
    chart(project, GOOD, deployment(action))
    findings = project.findings()
    assert [(f["rule"], f["location"]["path"], f["location"]["line"]) for f in findings] == [
        ("misplaced-field", "app/templates/api.yaml", 11)
    ] * count


def test_values_that_are_misplaced_themselves(project):
    chart(project, "resources: {memory: 1Gi}\n")
    assert places(project) == ["misplaced-field@app/values.yaml:1:memory"]


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (".Values.resources.limits.memory", "invalid-runtime-setting@app/templates/api.yaml:~"),
        ('.Values.resources.limits.memory | replace "Mi" "m"', "heap-too-large@app/templates/api.yaml:~"),
        (".Values.heap", "invalid-runtime-setting@app/values.yaml:2:64Mi"),
    ],
)
def test_a_heap_that_the_template_makes_of_the_limit(project, size, expected):
    command = f"        command: [java, -Xmx{{{{ {size} }}}}]\n"
    chart(project, f"{GOOD}heap: 64Mi\n", deployment(FROM_VALUES) + command)
    assert places(project) == [expected]


@pytest.mark.parametrize("mount", ["app", "data"])
def test_an_approximate_place_is_the_container_s_name_and_not_a_mount_s(project, mount):
    container = f"- image: a\n        volumeMounts:\n        - name: {mount}\n        name: '{{{{ .Chart.Name }}}}'"
    chart(project, "{}", deployment(None).replace("- name: app\n        image: example.com/app:1", container))
    assert project.found() == ["missing-requests@app/templates/api.yaml:12"]
