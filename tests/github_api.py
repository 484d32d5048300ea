"""A stand-in on loopback for the part of GitHub's REST API that the action uses: the comments of an issue."""

import contextlib
import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

WORKFLOW_TOKEN, READ_ONLY_TOKEN, PERSONAL_TOKEN = "workflow-token", "read-only-token", "personal-token"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
OWNER, STRANGER = {"login": "owner", "type": "User"}, {"login": "stranger", "type": "User"}
_USERS = {WORKFLOW_TOKEN: BOT, READ_ONLY_TOKEN: BOT, PERSONAL_TOKEN: OWNER}
_FORBIDDEN = 403, {"message": "Resource not accessible by integration"}
_NOT_FOUND = 404, {"message": "Not Found"}
# The links to further pages name the repository by its id.
_ISSUE = r"/api/v3/(repos/acme/shop|repositories/42)/issues/7/comments"


class GitHub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        # Where the links to further pages lead.
        self.link_root = f"{self.url}/api/v3"
        self.comments = []
        self.requests = []
        # It is called with each request's method, and may return the answer in place of the usual one.
        self.intercept = lambda method: None
        self._ids = itertools.count(1000)
        event = folder / "event.json"
        event.write_text(json.dumps({"number": 7, "pull_request": {"number": 7}}))
        self.environment = {
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_EVENT_PATH": str(event),
            "no_proxy": "127.0.0.1",
        }

    @property
    def bodies(self):
        return [comment["body"] for comment in self.comments]

    def add(self, body, user=STRANGER):
        self.comments.append({"id": next(self._ids), "body": body, "user": user})
        return self.comments[-1]

    def answer(self, method, target, token, body):
        """The status, the data, and perhaps a Link header."""
        url = urlsplit(target)
        if token not in _USERS:
            return 401, {"message": "Bad credentials"}
        if (method, url.path) == ("GET", "/api/v3/user"):
            return (200, OWNER) if token == PERSONAL_TOKEN else _FORBIDDEN
        if method != "GET" and token == READ_ONLY_TOKEN:
            return _FORBIDDEN
        if method in ("POST", "PATCH") and not 0 < len(body["body"]) <= 65_536:
            return 422, {"message": "Validation Failed"}
        if re.fullmatch(_ISSUE, url.path):
            return self._page(parse_qs(url.query)) if method == "GET" else (201, self.add(body["body"], _USERS[token]))
        for comment in self.comments:
            if url.path == f"/api/v3/repos/acme/shop/issues/comments/{comment['id']}":
                if method == "DELETE":
                    self.comments.remove(comment)
                    return 204, None
                comment.update(body)
                return 200, comment
        return _NOT_FOUND

    def _page(self, query):
        size, page = min(int(query.get("per_page", [30])[0]), 100), int(query.get("page", [1])[0])
        last = max(-(-len(self.comments) // size), 1)
        pages = ({"prev": page - 1} if page > 1 else {}) | ({"next": page + 1, "last": last} if page < last else {})
        start = f"{self.link_root}/repositories/42/issues/7/comments?per_page={size}"
        link = ", ".join(f'<{start}&page={number}>; rel="{name}"' for name, number in pages.items())
        return 200, self.comments[(page - 1) * size : page * size], link


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        self.server.requests.append((self.command, self.path))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        answer = self.server.intercept(self.command) or self.server.answer(self.command, self.path, token, body)
        status, data, *link = answer if self.headers.get("User-Agent") else _FORBIDDEN
        payload = b"" if data is None else json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(payload)))
        if any(link):
            self.send_header("Link", link[0])
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(folder):
    with GitHub(folder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
