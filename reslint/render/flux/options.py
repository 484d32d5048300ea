"""The fields that a Kustomization and a post-renderer hand on to Kustomize."""

from collections.abc import Iterator

from reslint.manifest.nodes import Mapping
from reslint.render.excerpt import Excerpt
from reslint.render.kustomize.options import KustomizeOption

# From each of Flux's fields to the field of a kustomization.
_FIELDS = {
    "targetNamespace": "namespace",
    "namePrefix": "namePrefix",
    "nameSuffix": "nameSuffix",
    "patches": "patches",
    "patchesStrategicMerge": "patchesStrategicMerge",
    "patchesJson6902": "patchesJson6902",
    "images": "images",
}


def kustomize_options(fields: Mapping, here: Excerpt) -> Iterator[KustomizeOption]:
    return (KustomizeOption(key, here.below(field)) for field, key in _FIELDS.items() if fields.get(field))
