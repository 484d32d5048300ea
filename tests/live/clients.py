"""The real clients, pointed at the test's server and at nothing else."""

import json
import os
import subprocess

from tests.live.server import PATIENCE


def run_client(server, program, *words):
    # Their caches and settings stay in the server's folder.
    environment = {"PATH": os.environ["PATH"], "HOME": str(server.kubeconfig.parent)}
    command = [program, "--kubeconfig", str(server.kubeconfig), *map(str, words)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", timeout=PATIENCE)


def printed_objects(text):
    """What `kubectl -o json` prints: one object after another."""
    objects = []
    while text := text.lstrip():
        found, end = json.JSONDecoder().raw_decode(text)
        objects, text = [*objects, *found.get("items", [found])], text[end:]
    return objects
