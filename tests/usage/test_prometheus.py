"""`size --prometheus`, against a real Prometheus and against a stand-in for the proxies in front of one."""

import http.server
import json
import re
import signal
import subprocess
import threading
import time
from urllib.parse import parse_qs

import pytest

from reslint.usage import prometheus_queries
from tests.support import ROOT, deployment, documents, needs
from tests.usage.prometheus_support import free_port, prometheus, write
from tests.usage.test_read import MI, POD, answer, series

LARGE = "{requests: {cpu: 2, memory: 1Gi}, limits: {memory: 1Gi}}"
JOB = deployment(LARGE, name="backup", namespace="shop", kind="Job").replace("apps/v1", "batch/v1")
DAY = 86400


def history(now):
    """`api` uses a quarter of a core for three days, and 400Mi once. `backup` uses one core for one minute."""

    def labels(name, pod=POD, **more):
        return {"__name__": name, "namespace": "shop", "pod": pod, "container": "app", "cluster": "prod", **more}

    cpu, memory = "container_cpu_usage_seconds_total", "container_memory_working_set_bytes"
    times, run = range(now - 3 * DAY, now, 60), range(now - DAY, now - DAY + 61, 15)
    killed = "kube_pod_container_status_last_terminated_reason"
    return [
        (labels(cpu), [(t, (t - times[0]) / 4) for t in times]),
        (labels(memory), [(t, 400 * MI if t == times[700] else 100 * MI) for t in times]),
        (labels("container_cpu_cfs_periods_total"), [(t, (t - times[0]) * 10) for t in times]),
        (labels("container_cpu_cfs_throttled_periods_total"), [(t, t - times[0]) for t in times]),
        (labels(memory, container="", id="/kubepods/pod1"), [(times[-1], 9000 * MI)]),
        (labels(cpu, "backup-x7k2p"), [(t, t - run[0]) for t in run]),
        (labels(memory, "backup-x7k2p"), [(t, 200 * MI) for t in run]),
        (labels(killed, "backup-x7k2p", reason="OOMKilled"), [(run[-1], 1)]),
    ]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    # A day of one container's samples is more than this, so every long query has to be split.
    with prometheus(tmp_path_factory.mktemp("prometheus"), "--query.max-samples=250") as running:
        write(running, history(int(time.time())))
        yield running


def ask(project, port, *words, scheme="http"):
    if not (project.path / "app.yaml").exists():
        project.write("app.yaml", documents(deployment(LARGE, namespace="shop"), JOB))
    return project.run("size", "--prometheus", f"{scheme}://127.0.0.1:{port}", "--format", "json", *words)


def containers(result):
    assert result.code == 0, result.err
    return {workload["name"]: workload["containers"][0] for workload in json.loads(result.out)["workloads"]}


@needs("prometheus")
def test_a_week_of_use(project, server):
    result = ask(project, server.port)
    api, backup = containers(result)["api"], containers(result)["backup"]
    assert api["recommended"]["requests"] == {"cpu": "250m", "memory": "512Mi"}
    assert api["samples"]["memory"] in (3 * 288, 3 * 288 + 1)
    assert api["throttled"] == 0.1
    # The documented rate would give a fifth of the core that it used.
    assert backup["recommended"]["requests"] == {"cpu": "1"}
    assert "OOMKilled" in json.loads(result.out)["workloads"][1]["skipped"][0]["reason"]


@needs("prometheus")
def test_a_range_and_a_selector(project, server):
    project.write("app.yaml", deployment(LARGE))
    result = ask(project, server.port, "--prometheus-range", "2h", "--prometheus-selector", 'cluster="prod"')
    assert containers(result)["api"]["used"]["memory"] == "100Mi"
    assert containers(result)["api"]["samples"]["memory"] == 25


@needs("prometheus")
def test_an_empty_answer(project, server):
    code, out, err = ask(project, server.port, "--prometheus-selector", 'cluster="test"', "--write")
    assert (code, out) == (2, "")
    assert (
        """has no samples of containers' CPU or memory for {namespace=~"shop", cluster="test"} in the last 7d""" in err
    )


@needs("prometheus")
def test_a_refusal(project, server):
    code, _, err = ask(project, server.port, "--prometheus-selector", "cluster=prod")
    assert code == 2 and "refused the query (400 Bad Request)" in err and "parse error" in err


@needs("prometheus")
@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs a way to freeze a process")
def test_a_timeout(project, server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        code, _, err = ask(project, server.port, "--prometheus-timeout", "0.3")
    finally:
        server.process.send_signal(signal.SIGCONT)
    assert code == 2 and "did not answer within 0.3 s" in err


@needs("prometheus", "openssl")
def test_a_certificate_needs_its_authority(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), *names.split()], cwd=folder, check=True, capture_output=True)
    (folder / "web.yml").write_text("tls_server_config: {cert_file: cert.pem, key_file: key.pem}\n")
    with prometheus(folder, "--web.config.file=web.yml") as running:
        assert "not trusted" in ask(project, running.port, scheme="https").err
        trusted = ask(project, running.port, "--prometheus-ca-file", folder / "cert.pem", scheme="https")
        assert "has no samples" in trusted.err


class StandIn(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.requests.append((self.headers["Authorization"], {key: value[0] for key, value in form.items()}))
        status, headers, body = self.server.reply(form["query"][0])
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in():
    started = []

    def start(reply):
        started.append(http.server.HTTPServer(("127.0.0.1", 0), StandIn))
        started[-1].reply, started[-1].requests = reply, []
        threading.Thread(target=started[-1].serve_forever, args=[0.01], daemon=True).start()
        return started[-1]

    yield start
    for one in started:
        one.shutdown()
        one.server_close()


def memory_only(query):
    results = [series(100 * MI, namespace="shop")] if "working_set" in query else []
    return 200, {}, json.dumps(json.loads(answer(*results)) | {"warnings": ["a store is down"]})


def test_the_token_the_split_range_and_what_is_missing(project, stand_in, monkeypatch):
    monkeypatch.setenv("RESLINT_PROMETHEUS_TOKEN", "secret\n")
    server = stand_in(memory_only)
    result = ask(project, server.server_port, "--prometheus-range", "2d12h")
    assert {header for header, _ in server.requests} == {"Bearer secret"}
    forms = [form for _, form in server.requests if "working_set" in form["query"]]
    times = [t for form in forms for t in range(int(form["start"]), int(form["end"]) + 1, int(form["step"]))]
    assert len(forms) == 3 and times == list(range(times[0], times[0] + 60 * 3600 + 1, 300))
    assert "no cpu samples" in result.err and result.err.count("a store is down") == 1
    assert "secret" not in result.out + result.err


def test_no_other_address_is_contacted(project, stand_in, monkeypatch):
    other = stand_in(memory_only)
    address = f"http://127.0.0.1:{other.server_port}"
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, address)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    code, _, err = ask(project, stand_in(lambda _: (307, {"Location": address}, "")).server_port)
    assert (code, other.requests) == (2, [])
    assert f"redirects to {address}" in err


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {}, "no"), "refused the query (401 Unauthorized): put a token in RESLINT_PROMETHEUS_TOKEN"),
        ((502, {}, "upstream is down"), "(502 Bad Gateway): `upstream is down`"),
        ((200, {}, "<html>Log in"), "did not answer with JSON"),
        ((200, {}, '{"status": "success", "data": {"resultType": "mat'), "cannot be read: this is not valid JSON"),
    ],
)
def test_what_a_proxy_may_answer(project, stand_in, reply, message):
    code, _, err = ask(project, stand_in(lambda _: reply).server_port)
    assert code == 2 and message in err


def test_a_password_is_sent_and_never_shown(project, stand_in):
    server = stand_in(lambda _: (403, {}, ""))
    project.write("app.yaml", deployment())
    err = project.run("size", "--prometheus", f"http://me:secret@127.0.0.1:{server.server_port}/").err
    assert server.requests[0][0] == "Basic bWU6c2VjcmV0"
    assert "does not accept the credentials" in err and "secret" not in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "cannot be reached"),
        (["--prometheus-range", "7"], "takes a duration"),
        (["--prometheus-ca-file", "app.yaml"], "needs an address that starts with https://"),
        (["--prometheus", "127.0.0.1"], "takes an address"),
    ],
)
def test_wrong_usage(project, words, message):
    code, _, err = ask(project, free_port(), *words)
    assert code == 2 and message in err


@pytest.mark.parametrize("name", ["CPU", "JOB_CPU", "MEMORY", "THROTTLED"])
def test_the_manual_has_the_queries(name):
    manual = re.sub(r"\s+", " ", (ROOT / "docs/reference/size.md").read_text("utf-8"))
    query = getattr(prometheus_queries, name).replace("{%(of)s}", "${of}")
    assert query.replace("by (namespace, pod, container)", "$by") in manual
