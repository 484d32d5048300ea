"""The clusters that Argo CD knows, from the config and from the Secrets that register them."""

import binascii
from collections.abc import Iterator

from reslint.manifest.nodes import Mapping
from reslint.settings import ClusterConfig, Settings
from reslint.workspace.repository import Repository

SECRET_TYPE = "argocd.argoproj.io/secret-type"
# The cluster that Argo CD itself runs in.
IN_CLUSTER = ClusterConfig("in-cluster", "https://kubernetes.default.svc")

# For each kind that is or makes a Secret, the way to the Secret's own fields.
_SECRET_MAKERS = {"Secret": (), "SealedSecret": ("spec", "template"), "ExternalSecret": ("spec", "target", "template")}


class Clusters:
    def __init__(self, repository: Repository, settings: Settings) -> None:
        by_name = {}
        # The file that registers each cluster, by the cluster's name.
        self.files: dict[str, str] = {}
        for path in repository.mentioning([SECRET_TYPE]):
            for cluster in _clusters_in(repository, path):
                if cluster.name not in by_name:
                    by_name[cluster.name], self.files[cluster.name] = cluster, path
        for cluster in settings.clusters:
            by_name[cluster.name] = cluster._replace(labels={SECRET_TYPE: "cluster", **cluster.labels})
        self.registered = [cluster for _, cluster in sorted(by_name.items())]

    def environment_of(self, destination: Mapping, home: str | None) -> str:
        """The name of a destination's cluster, or else its server.

        `home` is the environment that the Application itself is applied to, which is where its Argo CD runs.
        """
        name, server = destination.text("name"), destination.text("server").rstrip("/")
        if not name and server:
            named = (cluster.name for cluster in (*self.registered, IN_CLUSTER) if cluster.server.rstrip("/") == server)
            name = next(named, server)
        return self.local(home) if name in ("", IN_CLUSTER.name) or server == IN_CLUSTER.server else name

    def local(self, home: str | None) -> str:
        """The environment in which the Argo CD runs that reads an object which is applied to `home`."""
        names = (cluster.name for cluster in self.registered if cluster.server == IN_CLUSTER.server)
        return home or next(names, IN_CLUSTER.name)


def _clusters_in(repository: Repository, path: str) -> Iterator[ClusterConfig]:
    for root in repository.documents(path):
        node = root.node
        if not isinstance(node, Mapping) or node.text("kind") not in _SECRET_MAKERS:
            continue
        secret = node.mapping(*_SECRET_MAKERS[node.text("kind")])
        labels, annotations = (secret.mapping("metadata", key).string_entries() for key in ("labels", "annotations"))
        if labels.get(SECRET_TYPE) != "cluster":
            continue
        data = secret.mapping("data").string_entries()
        if secret is node:
            data = {key: _decoded(data[key]) for key in ("name", "server", "project") if key in data}
        data = {
            key: text for key, text in (data | secret.mapping("stringData").string_entries()).items() if _is_plain(text)
        }
        name = data.get("name") or node.mapping("metadata").text("name")
        if _is_plain(name):
            # Where the address is secret, the name stands for it, so that a destination can still be told.
            yield ClusterConfig(name, data.get("server") or name, labels, annotations, data.get("project", ""))


def _decoded(text: str) -> str:
    try:
        return "" if not _is_plain(text) else binascii.a2b_base64(text).decode().strip()
    except ValueError:
        return ""


def _is_plain(text: str) -> bool:
    """False for what is encrypted, or is left for some tool to fill in."""
    return bool(text) and not any(mark in text for mark in ("ENC[", "{{", "${", "<"))
