"""A real Prometheus on loopback, filled through its remote-write receiver."""

import contextlib
import http.client
import socket
import struct
import subprocess
from typing import NamedTuple


class Running(NamedTuple):
    process: subprocess.Popen
    port: int


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def prometheus(folder, *flags):
    (folder / "prometheus.yml").write_text("{}\n")
    port = free_port()
    command = ["prometheus", f"--web.listen-address=127.0.0.1:{port}", "--web.enable-remote-write-receiver", *flags]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while "ready to receive" not in log:
                line = process.stderr.readline()
                assert line, log
                log += line
            yield Running(process, port)
        finally:
            process.kill()


def write(running, series):
    """Each series is its labels, and pairs of seconds and a value. The first one has to start earliest."""
    request = b"".join(_field(1, _series(labels, samples)) for labels, samples in series)
    # Snappy allows a block that is one uncompressed literal.
    body = _varint(len(request)) + struct.pack("<BI", 63 << 2, len(request) - 1) + request
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", running.port, timeout=30)) as connection:
        connection.request("POST", "/api/v1/write", body)
        response = connection.getresponse()
        assert response.status == 204, response.read()


def _series(labels, samples):
    names = (_field(1, _field(1, name.encode()) + _field(2, value.encode())) for name, value in sorted(labels.items()))
    points = (_field(2, struct.pack("<BdB", 9, value, 16) + _varint(time * 1000)) for time, value in samples)
    return b"".join((*names, *points))


def _field(number, content):
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
