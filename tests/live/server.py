"""A real etcd and kube-apiserver on loopback, with no controllers and no nodes."""

import contextlib
import http.client
import json
import secrets
import socket
import ssl
import subprocess
import time
from typing import NamedTuple

from tests.live.objects import pod

HOST = "127.0.0.1"
PATIENCE = 120  # seconds
POLICY, BINDING = "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"
_CLUSTER_WIDE = ("Namespace", "RuntimeClass", "PriorityClass", "StorageClass", POLICY, BINDING)


class Reply(NamedTuple):
    # The stored object, or None where the server refuses it.
    stored: dict | None
    message: str = ""
    warnings: tuple[str, ...] = ()


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


def _collection(document):
    kind, version = document["kind"], document["apiVersion"]
    namespace = "" if kind in _CLUSTER_WIDE else f"/namespaces/{document['metadata']['namespace']}"
    plural = kind.lower()[:-1] + "ies" if kind == POLICY else kind.lower() + ("es" if kind.endswith("s") else "s")
    return f"/{'apis' if '/' in version else 'api'}/{version}{namespace}/{plural}"


def _path(document):
    return f"{_collection(document)}/{document['metadata']['name']}"


class Server:
    def __init__(self, port, token, certificate, kubeconfig):
        self.kubeconfig = kubeconfig
        self._token = token
        context = ssl.create_default_context(cafile=certificate)
        # The server signs its own certificate, without the extensions that Python 3.13 asks for.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._connection = http.client.HTTPSConnection(HOST, port, context=context, timeout=PATIENCE)
        self._probes = 0
        self._last_used = time.monotonic()

    def close(self):
        self._connection.close()

    def _send(self, method, path, body=None, content_type="application/json"):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        # The server drops a connection that has been idle for 90 s, as it may be between test files.
        if time.monotonic() - self._last_used > 10:
            self.close()
        self._last_used = time.monotonic()
        try:
            self._connection.request(method, path, body and json.dumps(body).encode(), headers)
            response = self._connection.getresponse()
            return response, response.read()
        except OSError:
            self.close()
            raise

    def is_ready(self):
        try:
            return self._send("GET", "/readyz")[0].status == 200
        except OSError:
            return False

    def request(self, method, path, body=None, content_type="application/json"):
        response, text = self._send(method, path, body, content_type)
        # An API version that is not served has no path.
        if response.status == 404 and method == "POST" and path.startswith("/apis/autoscaling/"):
            return Reply(None, "the server could not find the requested resource")
        data, warnings = json.loads(text), tuple(response.headers.get_all("Warning", ()))
        # Anything else is a fault of the test, and must not count as a verdict.
        assert response.status in (200, 201, 400, 403, 422), (method, path, data)
        return Reply(data, "", warnings) if response.status < 300 else Reply(None, data["message"], warnings)

    def version(self):
        info = self.request("GET", "/version").stored
        return tuple(map(int, info["gitVersion"].removeprefix("v").split(".")[:2]))

    def create(self, document, *, dry_run=False):
        query = "?fieldValidation=Strict" + ("&dryRun=All" if dry_run else "")
        return self.request("POST", _collection(document) + query, document)

    def must_create(self, document):
        reply = self.create(document)
        assert reply.stored, reply.message
        return reply.stored

    def get(self, document):
        return self.request("GET", _path(document)).stored

    def pods(self, namespace):
        return self.request("GET", f"/api/v1/namespaces/{namespace}/pods").stored["items"]

    def patch(self, document, change, subresource=""):
        return self.request("PATCH", _path(document) + subresource, change, "application/strategic-merge-patch+json")

    def delete(self, document):
        self.request("DELETE", _path(document))

    def namespace(self, name):
        self.must_create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
        return name

    def activate(self, quota):
        """Gives a stored quota the status that its controller would write in an empty namespace."""
        hard = quota["spec"].get("hard", {})
        assert self.patch(quota, {"status": {"hard": hard, "used": dict.fromkeys(hard, "0")}}, "/status").stored

    def settle(self):
        """Waits until admission, which reads caches, sees every LimitRange and quota written so far.

        Each cache is filled in order, so it is enough to change one more object and wait for that.
        """
        head = {"apiVersion": "v1", "metadata": {"name": "probe", "namespace": "probe"}}
        limit_range, quota = head | {"kind": "LimitRange"}, head | {"kind": "ResourceQuota"}
        probe = pod("probe", [{}])
        if not self._probes:
            self.namespace("probe")
            self.must_create(limit_range)
            self.must_create(quota)
            # With nothing cached, admission asks the store, once. From then on only the cache has news.
            self.create(probe, dry_run=True)
        self._probes += 1
        mark = f"{self._probes * 2 + 1}m"
        self.patch(limit_range, {"spec": {"limits": [{"type": "Container", "default": {"cpu": mark}}]}})
        self.patch(quota, {"status": {"hard": {"cpu": "0"}, "used": {"cpu": mark}}}, "/status")
        sign = f"requested: cpu={mark}, used: cpu={mark}"
        wait_until(lambda: sign in self.create(probe, dry_run=True).message, "the caches of admission")


def _free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


@contextlib.contextmanager
def process(folder, program, flags):
    with (folder / f"{program}.log").open("wb") as log:
        words = [program, *(f"--{name}={value}" for name, value in flags.items())]
        started = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=folder)
    try:
        yield started
    finally:
        started.kill()
        started.wait()


def _write_kubeconfig(path, port, token, certificate):
    cluster = {"server": f"https://{HOST}:{port}", "certificate-authority": str(certificate)}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    }
    path.touch(0o600)
    path.write_text(json.dumps(config))


@contextlib.contextmanager
def running(folder):
    port, client_port, peer_port = _free_ports(3)
    client, peer = f"http://{HOST}:{client_port}", f"http://{HOST}:{peer_port}"
    token, certificate, key = secrets.token_hex(16), folder / "apiserver.crt", folder / "apiserver.key"
    (folder / "tokens.csv").write_text(f"{token},test,test,system:masters\n")
    _write_kubeconfig(folder / "kubeconfig", port, token, certificate)
    etcd_flags = {
        "data-dir": folder / "etcd",
        "unsafe-no-fsync": "true",
        "listen-client-urls": client,
        "advertise-client-urls": client,
        "listen-peer-urls": peer,
        "initial-advertise-peer-urls": peer,
        "initial-cluster": f"default={peer}",
    }
    server_flags = {
        "etcd-servers": client,
        "cert-dir": folder,
        "bind-address": HOST,
        "advertise-address": HOST,
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "service-cluster-ip-range": "10.96.0.0/16",
        "token-auth-file": folder / "tokens.csv",
        "authorization-mode": "RBAC",
        # The key that the server makes for TLS will do: no service account is ever used.
        "service-account-issuer": "test",
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "disable-admission-plugins": "ServiceAccount",
    }
    with process(folder, "etcd", etcd_flags) as etcd, process(folder, "kube-apiserver", server_flags) as apiserver:

        def wait_for(condition):
            def is_met():
                assert etcd.poll() is None and apiserver.poll() is None, f"the server stopped: see the logs in {folder}"
                return condition()

            wait_until(is_met, f"the API server: see the logs in {folder}")

        wait_for(key.exists)  # It is written after the certificate.
        with contextlib.closing(Server(port, token, certificate, folder / "kubeconfig")) as server:
            wait_for(server.is_ready)
            yield server
