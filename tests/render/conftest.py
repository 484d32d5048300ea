import base64
import functools
import http.server
import threading

import pytest


class _Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.before_answer(self.path)
        login = "Basic " + base64.b64encode(f"me:{self.server.password}".encode()).decode()
        if self.server.password and self.headers["Authorization"] != login:
            self.send_error(401)
        else:
            super().do_GET()

    def log_request(self, *_):
        self.server.requests.append(self.path)

    def log_error(self, *_):
        pass


@pytest.fixture
def server(tmp_path_factory, monkeypatch):
    """Serves `folder` at `url`, and lists the path of each of its `requests`."""
    folder, home = tmp_path_factory.mktemp("served"), tmp_path_factory.mktemp("helm")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Handler, directory=folder))
    server.folder, server.requests, server.url = folder, [], f"http://127.0.0.1:{server.server_port}"
    server.password, server.before_answer = None, lambda _path: None
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    # So that Helm knows of none of the user's repositories, and leaves their files alone.
    monkeypatch.setenv("HELM_REPOSITORY_CONFIG", str(home / "repositories.yaml"))
    monkeypatch.setenv("HELM_CACHE_HOME", str(home))
    monkeypatch.setenv("HELMFILE_CACHE_HOME", str(home))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()
