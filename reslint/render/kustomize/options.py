"""Fields that Flux or Argo CD writes into a folder's kustomization before it builds it."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from reslint.render.excerpt import Excerpt, Read


class KustomizeOption(NamedTuple):
    """A list is added to the kustomization's own, and anything else takes the place of its own."""

    key: str
    # Where the value is written. It is traced there.
    excerpt: Excerpt | None = None
    # The value as JSON, if it is not written anywhere in the form that Kustomize takes.
    value: str = "null"

    def data(self, read: Read) -> Any:
        data = self.excerpt.data(read) if self.excerpt else json.loads(self.value)
        # Older versions of Flux take these patches as objects, and Kustomize takes them only as text.
        if self.key == "patchesStrategicMerge" and isinstance(data, list):
            return [_as_text(patch) for patch in data]
        if self.key == "patchesJson6902" and isinstance(data, list):
            return [one | {"patch": _as_text(one.get("patch"))} if isinstance(one, dict) else one for one in data]
        return data


def _as_text(patch: Any) -> str:
    return patch if isinstance(patch, str) else json.dumps(patch, ensure_ascii=False)


def with_options(kustomization: dict[str, Any], options: Iterable[KustomizeOption], read: Read) -> dict[str, Any]:
    result = dict(kustomization)
    for option in options:
        if data := option.data(read):
            own = take(result, option.key)
            result[option.key] = [*own, *data] if isinstance(own, list) and isinstance(data, list) else data
    return result


def take(kustomization: dict[str, Any], key: str) -> Any:
    """Removes a field and returns its value. Kustomize reads the names of fields in any case."""
    values = [kustomization.pop(name) for name in list(kustomization) if name.casefold() == key.casefold()]
    return values[-1] if values else None
