"""Which fields `size --write` means to change, and whether the edited files give them their new values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reslint.changes.differences import Difference
from reslint.changes.preview import ComparedSource
from reslint.changes.side_effects import Intent
from reslint.edits import Edit
from reslint.kube.resources import COMPUTE, SIDES, Side, Value
from reslint.model.units import Source
from reslint.phrases import field_name
from reslint.sizing.recommend import Resize, TiedResizes
from reslint.sizing.writer import PlacedValue, Writer
from reslint.span import Span


class ContainerField(NamedTuple):
    """A request or a limit in one file or render."""

    # Edits move no object, so the position of its manifest tells it from another of the same name.
    position: int
    workload: str
    container: str
    side: Side
    resource: str


class ResizeIntent(Intent[TiedResizes]):
    def __init__(self, writer: Writer, placed: Mapping[Resize, Sequence[PlacedValue]], groups: Iterable[TiedResizes]):
        self._writer = writer
        self._placed = placed
        # By the path of a source: each field that is to change, and the recommendation that asks for it.
        self._wanted: dict[str, dict[ContainerField, tuple[TiedResizes, Resize]]] = defaultdict(dict)
        positions: dict[Source, dict[int, int]] = {}
        for group in groups:
            for resize in group:
                admitted, source = resize.admitted, resize.admitted.source
                if source not in positions:
                    positions[source] = {id(manifest): index for index, manifest in enumerate(source.manifests)}
                position = positions[source][id(admitted.manifest)]
                for side, _ in resize.changes:
                    field = ContainerField(position, admitted.meta.name, resize.container, side, resize.resource)
                    self._wanted[source.path][field] = group, resize

    def edits(self, proposals: Sequence[TiedResizes]) -> Iterator[tuple[Edit, list[TiedResizes]]]:
        groups = {value: group for group in proposals for resize in group for value in self._placed[resize]}
        for edit, values in self._writer.edits(groups):
            yield edit, list(dict.fromkeys(groups[value] for value in values))

    def suspects(self, proposals: Sequence[TiedResizes], difference: Difference) -> Sequence[TiedResizes]:
        """One edit may add both CPU and memory, and only one of them may be used elsewhere."""

        def shows(group: TiedResizes) -> bool:
            return any(str(quantity) in difference.new_text for _, quantity in group[0].changes)

        return list(filter(shows, proposals)) or proposals

    def unintended(self, proposals: frozenset[TiedResizes], source: ComparedSource) -> list[Difference]:
        if source.before is None or source.after is None:
            return [difference for difference in source.differences if not _is_request_or_limit(difference)]
        wanted = {field for field, (group, _) in self._wanted[source.before.path].items() if group in proposals}
        old, new = _values(source.before), _values(source.after)
        at_place: dict[Span | None, list[Difference]] = defaultdict(list)
        for difference in source.differences:
            at_place[difference.new.node.span if difference.new else None].append(difference)
        # Aliases share one place, so each wanted field accounts for only one of the differences there.
        accounted: dict[Span | None, Difference] = {}
        for field in wanted & new.keys():
            if candidates := at_place[new[field].span]:
                accounted[new[field].span] = max(candidates, key=lambda one: _likeness(one, field))
                candidates.remove(accounted[new[field].span])
        unaccounted = [difference for own in at_place.values() for difference in own]
        # An operator may give one written value to several containers.
        others = (v for f, v in new.items() if f not in wanted and (f not in old or old[f].quantity != v.quantity))
        return unaccounted + [accounted[value.span] for value in others if value.span in accounted]

    def unmet(
        self, proposals: frozenset[TiedResizes], sources: Sequence[ComparedSource]
    ) -> Iterator[tuple[TiedResizes, str]]:
        edited = {source.after.path: source.after for source in sources if source.after}
        for path, wanted in self._wanted.items():
            values = _values(edited[path]) if path in edited else {}
            for field, (group, resize) in wanted.items():
                if group in proposals and (field not in values or values[field].quantity != resize.wanted(field.side)):
                    name, where = field_name(f"{field.side}.{field.resource}"), resize.admitted.unit.name
                    yield group, f"a {name} written there does not reach the container in {where}"


def _values(source: Source) -> dict[ContainerField, Value]:
    return {
        ContainerField(position, workload.meta.name, container.name, side, resource): value
        for position, manifest in enumerate(source.manifests)
        for workload in manifest.workloads
        for container in workload.pod.containers
        for side in SIDES
        for resource, value in container.resources.side(side).items()
    }


def _likeness(difference: Difference, field: ContainerField) -> int:
    names = difference.names
    return sum(name in names for name in (f"={field.container}", field.side, field.resource))


def _is_request_or_limit(difference: Difference) -> bool:
    names = difference.names
    return len(names) > 1 and names[-2] in SIDES and names[-1] in COMPUTE
