"""Claims for storage, and storage classes, from nodes."""

from reslint.kube.objects import Meta
from reslint.kube.resources import Value
from reslint.kube.storage import STORAGE_KEY, Claim, StorageClass
from reslint.manifest.nodes import Mapping
from reslint.manifest.quantities import Reading, read_quantity
from reslint.manifest.records import Block

# The older way to name a class. It wins over `storageClassName`.
_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"
_DEFAULT_ANNOTATIONS = (
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
)


def read_claim(node: Mapping, reading: Reading, name: str = "") -> Claim:
    """`node` is a PersistentVolumeClaim or a template of one. `name` is for a template that has none."""
    metadata, spec = node.mapping("metadata"), node.mapping("spec")
    name = name or metadata.text("name")
    storage_class = metadata.mapping("annotations").located(_CLASS_ANNOTATION) or spec.located("storageClassName")
    return Claim(
        name,
        metadata.span_of("name") if metadata.text("name") else node.head,
        read_claim_size(spec.mapping("resources", "requests"), "storage", name, reading),
        storage_class.value if storage_class else None,
        spec.text("volumeAttributesClassName") or None,
    )


def read_claim_size(holder: Mapping, key: str, name: str, reading: Reading) -> Value | None:
    if not holder.get(key):
        return None
    written = read_quantity(holder, key, STORAGE_KEY)
    # A size matters only under a quota, so one that is a placeholder is not worth a note.
    if written.state == "invalid":
        reading.blocks.append(Block("other", (written,), path=f"claims.{name}"))
    if written.quantity is None:
        return None
    return Value(written.quantity.stored(), written.span, written=written.text if written.sent is None else "")


def read_claim_templates(spec: Mapping, reading: Reading) -> tuple[Claim, ...]:
    """Those of a StatefulSet. Of two with one name, the last is used."""
    claims = (read_claim(template, reading) for template in spec.mappings("volumeClaimTemplates"))
    return tuple({claim.name: claim for claim in claims}.values())


def read_storage_class(_root: Mapping, meta: Meta, _: Reading) -> StorageClass:
    marks = (meta.annotations.get(key) for key in _DEFAULT_ANNOTATIONS)
    return StorageClass(meta, any(mark and mark.value == "true" for mark in marks))
