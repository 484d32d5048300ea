"""Times the language server's answer to an edit beside kubectl on one file, and watches its memory.

    python benchmarks/server.py [--edits N] [--files N]

An edit is timed from sending the new text to having read its diagnostics. Each has a text of its own, and every other
one has a finding. It needs git and kubectl on PATH, the extra `server`, and Linux's /proc.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import inputs
from speed import KUBECTL, ONE, RESLINT, medians, run

# Memory counts as flat if it grows by less than this share after the first tenth of the edits.
FLAT = 0.05


class Client:
    def __init__(self, folder: Path) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen([RESLINT[0], "server"], cwd=folder, stdin=pipe, stdout=pipe)
        self.uri, self.version = (folder / ONE).as_uri(), 0
        self.text = (folder / ONE).read_text()
        self.send("initialize", {"capabilities": {}, "rootUri": folder.as_uri(), "processId": None}, id=1)
        self.receive()
        self.send("initialized", {})

    def send(self, method: str, params: object, **fields: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> dict:
        headers = dict(line.split(b":", 1) for line in iter(self.server.stdout.readline, b"\r\n"))
        return json.loads(self.server.stdout.read(int(headers[b"Content-Length"])))

    def rules(self) -> list[str]:
        while (params := self.receive().get("params") or {}).get("version") != self.version:
            pass
        return [diagnostic["code"] for diagnostic in params["diagnostics"]]

    def open(self) -> None:
        document = {"uri": self.uri, "languageId": "yaml", "version": 0, "text": self.text}
        self.send("textDocument/didOpen", {"textDocument": document})
        assert self.rules() == []

    def edit(self) -> None:
        self.version += 1
        is_wrong = self.version % 2
        request = f"{1000 + self.version}m" if is_wrong else "100m"
        text = self.text.replace("cpu: 100m", f"cpu: {request}").replace("app-0", f"edit-{self.version}")
        document = {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        assert self.rules() == (["request-exceeds-limit"] if is_wrong else [])

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.server.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 10**6

    def cpu_seconds(self) -> float:
        """Of the server and of the programs that it has run."""
        fields = Path(f"/proc/{self.server.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def close(self) -> None:
        self.send("shutdown", None, id=2)
        self.send("exit", None)
        self.server.communicate()


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def measure(folder: Path, edits: int) -> None:
    client = Client(folder)
    start = time.perf_counter()
    client.open()
    print(f"opening the first file: {time.perf_counter() - start:.2f} s")
    rounds, before = 40, os.times()
    edit, peer = medians(rounds, client.edit, partial(run, [*KUBECTL, ONE], folder))
    after = os.times()
    peer_cpu = (after.children_user + after.children_system - before.children_user - before.children_system) / (
        rounds + 1
    )
    print(
        f"an edit: {edit * 1000:.0f} ms, {edit / peer:.2f} × kubectl's {peer * 1000:.0f} ms (target 1)",
        verdict(edit <= peer),
    )
    memory, times, cpu = [], [], client.cpu_seconds()
    for _ in range(edits):
        start = time.perf_counter()
        client.edit()
        times.append(time.perf_counter() - start)
        memory.append(client.megabytes())
    cpu = (client.cpu_seconds() - cpu) / edits
    print(f"  its CPU time: {cpu * 1000:.0f} ms, {cpu / peer_cpu:.2f} × kubectl's {peer_cpu * 1000:.0f} ms")
    print(f"  95 in 100 take at most {statistics.quantiles(times, n=20)[-1] * 1000:.0f} ms")
    tenth = edits // 10
    early, late = max(memory[:tenth]), max(memory[-tenth:])
    figure = f"{early:.1f} MB in the first {tenth} edits, {late:.1f} MB in the last {tenth} of {edits:,}"
    print(f"memory: {figure}", verdict(late <= early * (1 + FLAT)))
    client.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument("--files", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        inputs.plain_files(folder, options.files)
        inputs.commit(folder)
        os.sync()
        measure(folder, options.edits)


if __name__ == "__main__":
    main()
