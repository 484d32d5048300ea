"""What reslint's messages and docs say of Kubernetes and its clients, beyond the verdict on a new object."""

import pytest

from tests.live.clients import run_client
from tests.live.objects import as_yaml, document, pod, workload
from tests.support import needs

pytestmark = needs("kube-apiserver", "etcd")

EMPTY_REQUEST = {"requests": {"memory": None}, "limits": {"memory": "1Gi"}}
MISSPELT = {"limit": {"cpu": 1}}


def deployment(namespace, resources):
    return workload("Deployment", namespace, pod(namespace, [{"resources": resources}])["spec"])


def stored_resources(server, namespace):
    return server.get(deployment(namespace, {}))["spec"]["template"]["spec"]["containers"][0]["resources"]


def kubectl(server, project, namespace, command, resources):
    path = project.write("web.yaml", as_yaml([deployment(namespace, resources)]))
    return run_client(server, "kubectl", *command.split(), "-f", path)


def helm_install(server, project, namespace, resources):
    project.write("Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
    project.write("templates/web.yaml", as_yaml([deployment(namespace, resources)]))
    return run_client(server, "helm", "install", "web", project.path, "--namespace", namespace)


@needs("kubectl")
@pytest.mark.parametrize("command", ["create", "apply --server-side"])
def test_an_empty_value_is_stored_as_zero(server, project, namespace, command):
    kubectl(server, project, namespace, command, EMPTY_REQUEST).check_returncode()
    assert stored_resources(server, namespace)["requests"] == {"memory": "0"}


@needs("helm")
def test_helm_sends_an_empty_value(server, project, namespace):
    helm_install(server, project, namespace, EMPTY_REQUEST).check_returncode()
    assert stored_resources(server, namespace)["requests"] == {"memory": "0"}


@needs("kubectl")
@pytest.mark.parametrize("exists", [False, True])
def test_client_side_apply_drops_an_empty_value(server, project, namespace, exists):
    if exists:
        kubectl(server, project, namespace, "apply", {"requests": {"memory": "1Gi"}}).check_returncode()
    kubectl(server, project, namespace, "apply", EMPTY_REQUEST).check_returncode()
    assert stored_resources(server, namespace) == {"limits": {"memory": "1Gi"}}


@needs("kubectl")
@pytest.mark.parametrize("command", ["create", "apply", "apply --server-side"])
def test_kubectl_refuses_an_unknown_field(server, project, namespace, command):
    result = kubectl(server, project, namespace, command, MISSPELT)
    assert result.returncode and "resources.limit" in result.stderr


@needs("helm")
def test_helm_3_drops_an_unknown_field_and_helm_4_refuses_it(server, project, namespace):
    result = helm_install(server, project, namespace, MISSPELT)
    assert "resources.limit" in result.stderr
    if run_client(server, "helm", "version", "--short").stdout.startswith("v3."):
        assert (result.returncode, stored_resources(server, namespace)) == (0, {})
    else:
        assert result.returncode


def test_conflicting_limit_ranges_give_one_default_or_the_other(server, namespace):
    for name, cpu in (("one", "100m"), ("two", "200m")):
        spec = {"limits": [{"type": "Container", "default": {"cpu": cpu}}]}
        server.must_create(document("v1", "LimitRange", name, namespace, spec=spec))
    server.settle()
    pods = [server.create(pod(namespace, [{}]), dry_run=True).stored for _ in range(200)]
    assert {each["spec"]["containers"][0]["resources"]["limits"]["cpu"] for each in pods} == {"100m", "200m"}


def test_a_fraction_of_a_byte_is_taken_with_a_warning(server, namespace):
    reply = server.create(pod(namespace, [{"resources": {"requests": {"memory": "1.1Gi"}}}]), dry_run=True)
    assert reply.stored["spec"]["containers"][0]["resources"] == {"requests": {"memory": "1181116006400m"}}
    assert "fractional byte value" in reply.warnings[0]


def test_an_unquoted_number_is_no_value_for_a_variable(server, namespace):
    reply = server.create(pod(namespace, [{"env": [{"name": "GOMAXPROCS", "value": 4}]}]), dry_run=True)
    assert "cannot unmarshal number" in reply.message


@needs("kubectl")
def test_a_container_with_no_image_is_refused(server, project, namespace):
    added = deployment(namespace, {})
    added["spec"]["template"]["spec"]["containers"].append({"name": "added", "resources": {"limits": {"cpu": 1}}})
    created = run_client(server, "kubectl", "create", "-f", project.write("web.yaml", as_yaml([added])))
    assert "containers[1].image: Required value" in created.stderr
