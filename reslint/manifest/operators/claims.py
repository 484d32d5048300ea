"""The claims for storage that operators make for each pod. Each function gives the `claims` of a row."""

from collections.abc import Iterator

from reslint.kube.quantity import parse_quantity
from reslint.kube.resources import FROM_OPERATOR, Value
from reslint.kube.storage import Claim
from reslint.manifest.nodes import EMPTY, Mapping
from reslint.manifest.operators.rows import ClaimsOf, Section
from reslint.manifest.quantities import Reading
from reslint.manifest.storage import read_claim, read_claim_size, read_claim_templates


def _claim(name: str, holder: Mapping, reading: Reading, keys: tuple[str, str], template: Mapping = EMPTY) -> Claim:
    """`keys` are those of the size and the class in `holder`. They override the `template`, which is a claim's spec."""
    size_key, class_key = keys
    size = read_claim_size(holder, size_key, name, reading) or read_claim_size(
        template.mapping("resources", "requests"), "storage", name, reading
    )
    storage_class = holder.located(class_key) or template.located("storageClassName")
    return Claim(name, holder.head, size, storage_class.value if storage_class else None)


def _default(name: str, size: str, section: Section) -> Claim:
    return Claim(name, section.root.head, Value(parse_quantity(size), None, FROM_OPERATOR, size))


def cloudnative_pg(section: Section, reading: Reading) -> Iterator[Claim]:
    volumes = {"pgdata": section.mapping("storage"), "pg-wal": section.mapping("walStorage")}
    for tablespace in section.mapping("").mappings("tablespaces"):
        volumes[f"tbs-{tablespace.text('name')}"] = tablespace.mapping("storage")
    for name, volume in volumes.items():
        if volume.values:
            yield _claim(name, volume, reading, ("size", "storageClass"), volume.mapping("pvcTemplate"))


def mariadb(section: Section, reading: Reading) -> Iterator[Claim]:
    storage = section.mapping("storage")
    if storage.values and not storage.is_true("ephemeral"):
        yield _claim("storage", storage, reading, ("size", "storageClassName"), storage.mapping("volumeClaimTemplate"))


def rabbitmq(section: Section, reading: Reading) -> Iterator[Claim]:
    persistence = section.mapping("persistence")
    claim = _default("persistence", "10Gi", section)
    if persistence.values:
        written = _claim(claim.name, persistence, reading, ("storage", "storageClassName"))
        claim = written if persistence.get("storage") else written._replace(size=claim.size)
    # A size of zero asks for an emptyDir.
    if claim.size is None or claim.size.quantity:
        yield from read_claim_templates(section.mapping("override.statefulSet.spec"), reading) or (claim,)


def strimzi(section: Section, reading: Reading) -> Iterator[Claim]:
    storage = section.mapping("storage")
    for volume in storage.mappings("volumes") if storage.text("type") == "jbod" else [storage]:
        if volume.text("type") == "persistent-claim":
            yield _claim(f"data-{volume.text('id')}".rstrip("-"), volume, reading, ("size", "class"))


def prometheus(section: Section, reading: Reading) -> Iterator[Claim]:
    """Of the kinds of storage that are written, the operator takes the first of these three."""
    storage = section.mapping("storage")
    if storage.get("emptyDir") is None:
        holder = storage.mapping("ephemeral") if storage.get("ephemeral") else storage
        if (template := holder.mapping("volumeClaimTemplate")).values:
            yield read_claim(template, reading, "db")


def from_templates(default_name: str = "", default_size: str = "") -> ClaimsOf:
    """For `volumeClaimTemplates`. With none, and no volume of the default's name, the operator makes its default."""

    def claims(section: Section, reading: Reading) -> Iterator[Claim]:
        written = read_claim_templates(section.mapping(""), reading)
        volumes = (volume.text("name") for volume in section.mapping("podTemplate.spec").mappings("volumes"))
        yield from written
        if default_name and not written and default_name not in volumes:
            yield _default(default_name, default_size, section)

    return claims
