"""Files go through a real `kubectl create --dry-run=server`, and reslint must read them the same way."""

import codecs
import json

import pytest

from tests.kube.amounts import sides
from tests.live.clients import printed_objects, run_client
from tests.support import needs

pytestmark = needs("kube-apiserver", "etcd", "kubectl")

# Errors on files that kubectl takes.
ACCEPTED_BY_DESIGN = "wrong-unit,duplicate-key"


def pod(resources="{requests: {cpu: 1}}", name="web", more=""):
    return (
        f"apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\nspec:\n  containers:\n"
        f"  - name: app\n    image: app\n    resources: {resources}\n{more}"
    )


def spec(text):
    return f"apiVersion: v1\nkind: Pod\nmetadata: {{name: web}}\nspec: {text}\n"


def flow(name="web", cpu='"1"', head='"apiVersion": "v1", "kind": "Pod", '):
    container = f'{{"name": "app", "image": "app", "resources": {{"requests": {{"cpu": {cpu}}}}}}}'
    return f'{{{head}"metadata": {{"name": "{name}"}}, "spec": {{"containers": [{container}]}}}}'


def listed(kind, *items):
    return f"apiVersion: v1\nkind: {kind}\nitems:\n" + "".join(f"- {item}\n" for item in items)


def second(resources):
    return f"  - {{name: other, image: app, resources: {resources}}}\n"


SCALARS = [
    *(
        "010",
        "0o10",
        "0O10",
        "08",
        "09.5",
        "0x10",
        "0X1f",
        "0x",
        "0b11",
        "0B11",
        "-0b0",
        "0b2",
        "0o8",
        "00",
        "-0",
        "+5",
    ),
    *(
        "1_000",
        "_1",
        "1_",
        "1__0",
        "0_10",
        "0x_1",
        "1_0.5",
        ".5_0",
        "._5",
        ".5_",
        ".5__0",
        "+.5",
        "+_1",
        "1_000m",
        "-_",
    ),
    *("1e3", "1E3", "1e+3", "1e-3", "1e-7", "1.e3", ".1e1", "1e", "1e21", "1.5e300", "1e999", "1e-999", "0e0", "-0.0"),
    *(".5", "5.", ".", "+", "0.1", "0.30000000000000004", "1.00000000000000001", "123456789012345678", "1e15"),
    *("9007199254740993", "9007199254740993.0", "9223372036854775807", "9223372036854775808", "18446744073709551616"),
    *("1:30", "2001-01-01", "y", "n", "No", "on", "TRUE", "tRUE", "~", "null", "Null", "NULL", "nULL", "", "="),
    *(".inf", "-.INF", ".nan", "Mi", "m", "E", "e3", "1Mi # note", "1Mi#note", "\uff11", "1\u00a0"),
    *("'010'", '"1"', "' 1 '", '"1\\t"', '"1\\n"', '"\\x31"', '"1\\u00a0"', '"1\\u2028"', '"1\\u0085"', "''", "'null'"),
    *("!!str 010", "!!int '010'", "!!float 1", "!!float '1.5'", "!!int 1.5", "!!int 1Mi", "!!null ''", "!!null 1"),
    *("!!bool 1", "!!binary MQ==", "!custom 010", "! 010", "!!str", "&anchor 2", "*missing", "[1]", "{a: 1}", "[]"),
    *("|\n          1", "|-\n          1", ">-\n          1\n          Mi", "1\n          Mi", "\n          1"),
]
BASE = "{requests: &base {cpu: 1, memory: 1Gi}, limits: %s}"
FILES = {
    "merge before a key": pod("{requests: {<<: {cpu: 2}, cpu: 1}}"),
    "merge after a key": pod("{requests: {cpu: 1, <<: {cpu: 2}}}"),
    "merge of a list": pod("{requests: {<<: [{cpu: 1}, {cpu: 2, memory: 1Gi}]}}"),
    "two merges": pod("{requests: {<<: {cpu: 1}, <<: {cpu: 2}}}"),
    "merge is shallow": pod("{<<: {requests: {cpu: 1}}, requests: {memory: 1Gi}}"),
    "merge within a merge": pod("{requests: {<<: {<<: {cpu: 1}, memory: 1Gi}}}"),
    "merge of an alias": pod(BASE % "{<<: *base, cpu: 2}"),
    "merge of an alias to a list": pod(more="    env: &none []\n" + second("{requests: {<<: *none}}")),
    "merge of a scalar": pod("{requests: {<<: 1}}"),
    "merge of null": pod("{requests: {<<: null, cpu: 1}}"),
    "quoted merge key": pod("{requests: {'<<': {cpu: 1}}}"),
    "tagged merge key": pod("{requests: {!!merge <<: {cpu: 1}}}"),
    "merge key as a string": pod("{requests: {!!str <<: {cpu: 1}}}"),
    "duplicate value": pod("{requests: {cpu: 1, cpu: 2}}"),
    "duplicate hides a bad value": pod("{requests: {cpu: 1GB, cpu: 2}}"),
    "duplicate block": pod(more="    resources: {limits: {memory: 1Gi}}\n"),
    "duplicate null": pod(more="    resources:\n"),
    "missing separator": pod(name="one") + pod("{requests: {cpu: 2}}", "two"),
    "redefined anchor": pod("{requests: {cpu: &n 1}, limits: {cpu: &n 2}}", more=second("{requests: {cpu: *n}}")),
    "anchor redefined within itself": pod("&n {requests: &n {cpu: 1}}", more=second("{limits: *n}")),
    "alias as a key": pod("{requests: {&k cpu: 1}, limits: {*k : 2}}"),
    "anchor of another document": pod("&r {requests: {cpu: 1}}", "one") + "---\n" + pod("*r", "two"),
    "anchor within itself": pod("&r {requests: *r}"),
    "explicit key": pod("\n      ? requests\n      : {cpu: 1}"),
    "two documents": f"---\n{pod(name='one')}---\n{pod(name='two')}---\n",
    "empty documents": f"---\n---\n# nothing\n---\nnull\n---\n{pod()}",
    "comment after a separator": f"{pod(name='one')}--- # next\n{pod(name='two')}",
    "comment against a separator": f"{pod(name='one')}---# next\n{pod(name='two')}",
    "blanks after a separator": f"{pod(name='one')}--- \t\n{pod(name='two')}",
    "comment after the first separator": f"--- # first\n{pod()}",
    "comment against the first separator": f"---# first\n{pod()}",
    "document after a separator": f"--- {flow()}\n",
    "tag after a separator": f"{pod(name='one')}--- !!map\n{pod(name='two')}",
    "four dashes": f"{pod(name='one')}----\n{pod(name='two')}",
    "indented separator": f"{pod(name='one')} ---\n{pod(name='two')}",
    "document end": f"{pod(name='one')}...\n---\n{pod(name='two')}...\n",
    "text after a document end": f"{pod(name='one')}...\n{pod(name='two')}",
    "directive": f"%YAML 1.1\n---\n{pod()}",
    "no final newline": pod().rstrip(),
    "CRLF": f"{pod(name='one')}---\n{pod(name='two')}".replace("\n", "\r\n"),
    "CR": pod().replace("\n", "\r"),
    "tab as indentation": pod().replace("    image", "\timage"),
    "tab after a colon": pod("\t{requests: {cpu:\t1}} #\tnote"),
    "control character": pod(more="# \x07\n"),
    "not UTF-8": pod().encode() + b"# caf\xe9\n",
    "BOM": codecs.BOM_UTF8 + f"---\n{pod()}".encode(),
    "BOM of a later document": f"{pod(name='one')}---\n\ufeff{pod(name='two')}",
    "UTF-16 LE": codecs.BOM_UTF16_LE + f"{pod(name='one')}---\n{pod(name='two')}".encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + pod().encode("utf-16-be"),
    "indented document": "".join(f"  {line}\n" for line in pod().splitlines()),
    "JSON": json.dumps(json.loads(flow()), indent="\t"),
    "JSON with a BOM": codecs.BOM_UTF8 + flow().encode(),
    "JSON stream": f"{flow('one')}\n{flow('two')}{flow('three')}",
    "JSON then YAML": f"{flow('one')}\n---\n{pod(name='two')}",
    "JSON exponent": flow(cpu="1e3"),
    "JSON escape": flow(cpu='"\\u0031"'),
    "JSON escaped slash": flow().replace('"image": "app"', '"image": "a\\/b"'),
    "JSON duplicate": flow(cpu='1, "cpu": 2'),
    "JSON with a trailing comma": flow(cpu="1,"),
    "JSON cut short": flow()[:-1],
    "List": listed("List", flow("one"), flow("two", "2")),
    "List with a bad item": listed("List", flow("one"), flow("two", "1GB")),
    "PodList of bare items": listed("PodList", flow(head="")),
    "List within a List": listed("List", f'{{"apiVersion": "v1", "kind": "List", "items": [{flow()}]}}'),
    "resource for resources": pod().replace("resources", "resource"),
    "request for requests": pod("{request: {cpu: 1}}"),
    "capital Limits": pod("{Limits: {cpu: 1}}"),
    "capital CPU": pod("{limits: {CPU: 1}}"),
    "cpu under resources": pod("{cpu: 1}"),
    "limits beside resources": pod(more="    limits: {cpu: 1}\n"),
    "limits under requests": pod("{requests: {limits: {cpu: 1}}}"),
    "empty limits under requests": pod("{requests: {cpu: 1, limits: }}"),
    "empty unknown field": pod("{limit: }"),
    "limits on the pod": pod(more="  limits: {cpu: 1}\n"),
    "resources beside spec": pod(more="resources: {limits: {cpu: 1}}\n"),
    "null resources": pod(""),
    "null sides": pod("{requests: , limits: ~}"),
    "resources as a list": pod("[{requests: {cpu: 1}}]"),
    "resources as an empty list": pod("[]"),
    "resources as a string": pod("small"),
    "resources as an empty string": pod("''"),
    "requests as a list": pod("{requests: [cpu: 1]}"),
    "no space after a colon": pod("\n      requests:\n        cpu:1"),
    "no space after a colon, in flow": pod("{requests: {cpu:1}}"),
    "number as a resource name": pod("{requests: {1: 1}}"),
    "null as a resource name": pod("{requests: {~: 1}}"),
    "claims as a mapping": pod("{claims: {name: gpu}}"),
    "containers as a mapping": spec("{containers: {name: app, image: app}}"),
    "container as a string": spec("{containers: [app]}"),
    "null container": pod(more="  -\n"),
    "dash before resources": spec("{containers: [{name: app, image: app}, {resources: {}}]}"),
    "spec as a list": spec("[{containers: [{name: app, image: app}]}]"),
    "initContainers as a mapping": pod(more="  initContainers: {name: init, image: app}\n"),
    "resizePolicy as a mapping": pod(more="    resizePolicy: {resourceName: cpu, restartPolicy: NotRequired}\n"),
    "pod-level resources as a list": pod(more="  resources: []\n"),
    "overhead as a list": pod(more="  overhead: [cpu]\n"),
}


def create(server, path):
    """What kubectl says, and the containers' resources in each pod that the server takes."""
    created = run_client(server, "kubectl", "create", "--dry-run=server", "-o", "json", "-f", path)
    return created, {
        each["metadata"]["name"]: {c["name"]: sides(c["resources"]) for c in each["spec"]["containers"]}
        for each in printed_objects(created.stdout)
    }


def assert_reslint_reads(project, stored):
    """`stored` is None where kubectl fails."""
    findings = project.findings("--ignore", ACCEPTED_BY_DESIGN)
    assert any(finding["severity"] == "error" for finding in findings) == (stored is None), findings
    if stored is not None:
        workloads = project.json("explain")["workloads"]
        explained = {w["name"]: {c["name"]: sides(c) for c in w["containers"]} for w in workloads}
        # reslint may decline to read a file, but never in silence.
        assert explained == stored or (not explained and "not-checked" in [finding["rule"] for finding in findings])


def scalar_pod(scalar):
    return pod(f"\n      requests:\n        memory: {scalar}", f"web{SCALARS.index(scalar)}").encode()


@pytest.fixture(scope="module")
def stored_scalars(server, tmp_path_factory):
    """One run for them all: kubectl goes on to the next file after an error."""
    folder = tmp_path_factory.mktemp("scalars")
    for index, scalar in enumerate(SCALARS):
        (folder / f"{index}.yaml").write_bytes(scalar_pod(scalar))
    return create(server, folder)[1]


@pytest.mark.parametrize("scalar", SCALARS)
def test_a_scalar_means_what_it_does_to_kubectl(stored_scalars, project, scalar):
    project.write("pod.yaml", scalar_pod(scalar))
    name = f"web{SCALARS.index(scalar)}"
    assert_reslint_reads(project, {name: stored_scalars[name]} if name in stored_scalars else None)


@pytest.mark.parametrize("name", FILES)
def test_a_file_means_what_it_does_to_kubectl(server, project, name):
    content = FILES[name]
    created, stored = create(
        server, project.write("pod.yaml", content if isinstance(content, bytes) else content.encode())
    )
    assert stored or created.returncode
    assert_reslint_reads(project, None if created.returncode else stored)
