"""Rules on single quantities, wherever they are written."""

from collections.abc import Iterator

from reslint.checks.spelling import is_bytes, likely_spelling
from reslint.checks.wording import amount, decimal, field_name, quoted, size
from reslint.finding import Finding, Fix
from reslint.kube.cgroup import DEFAULTS, MIN_QUOTA
from reslint.kube.quantity import BINARY_SUFFIXES, MIB, NANO, Quantity, parse_quantity, split_suffix
from reslint.kube.resources import CPU, EPHEMERAL_STORAGE, MEMORY
from reslint.manifest.records import Block, Manifest, Written

_DECIMAL_BYTE_SUFFIXES = ("k", "M", "G", "T", "P")
_SMALLEST_CPU_LIMIT = MIN_QUOTA * 1000 // DEFAULTS.period  # millicores
# Real nodes have a gigabyte or more for each core.
_MANY_CORES, _LEAST_MEMORY_PER_CORE = 50, 64 * MIB


def finding_on(block: Block, written: Written, message: str, advice: str, fix: Fix | None = None) -> Finding:
    field = written.field if block.container or not block.path else f"{block.path}.{written.field}"
    assumes = ("this block is passed to Kubernetes as resources",) if block.reader == "guess" else ()
    return Finding(message, written.span, advice, block.container, (field,), fix=fix, assumes=assumes)


def _amounts(manifest: Manifest) -> Iterator[tuple[Block, Written, Quantity]]:
    """The quantities that are amounts of a resource, and mean to Kubernetes what they say."""
    for block in manifest.blocks:
        for written in block.quantities if block.reader != "other" else ():
            if written.quantity is not None and not may_get_a_unit(block, written):
                yield block, written, written.quantity


def may_get_a_unit(block: Block, written: Written) -> bool:
    """A chart may append a unit to a bare number."""
    return block.reader in ("values", "guess") and written.text.replace(".", "", 1).isdigit()


def invalid_quantity(manifest: Manifest) -> Iterator[Finding]:
    for block in manifest.blocks:
        for written in block.quantities:
            if written.state == "invalid":
                yield _unparsable(block, written)
            # The server takes a negative number in a LimitRange.
            elif written.quantity and written.quantity.nanos < 0 and manifest.meta.kind != "LimitRange":
                if block.reader in ("pod", "policy", "patch"):
                    message = (
                        f"{field_name(written.field)} {written.text} is negative, so Kubernetes refuses the object"
                    )
                    yield finding_on(block, written, message, "write a positive amount, or leave the key out")


def _unparsable(block: Block, written: Written) -> Finding:
    what = quoted(written.text) if written.text or not written.sent else written.sent
    if written.sent in ("true", "false"):
        what += ", which YAML reads as a boolean,"
    message = f"{what} is not a quantity, so Kubernetes refuses the object"
    if spelling := likely_spelling(written.text, written.resource):
        advice = f"write {spelling.text}"
        if not spelling.is_plain and spelling.text.endswith("i") and "i" not in written.text.lower():
            advice += f" for powers of 1024, or {spelling.text[:-1].replace('K', 'k')} for powers of 1000"
        return finding_on(block, written, message, advice, Fix(written.text, spelling.text, spelling.is_plain))
    units = "cores (0.5) or millicores (500m)" if written.resource == CPU else "a number and a suffix such as Mi or Gi"
    return finding_on(block, written, message, f"write {units}")


def wrong_unit(manifest: Manifest) -> Iterator[Finding]:
    for block, written, quantity in _amounts(manifest):
        if written.resource == CPU and quantity.nanos >= 1000 * NANO:
            number, suffix = split_suffix(written.text)
            if suffix in BINARY_SUFFIXES or suffix in _DECIMAL_BYTE_SUFFIXES[1:]:
                message = (
                    f"{field_name(written.field)} {written.text} has a memory suffix: it is {quantity.value:,} cores"
                )
                meant = f"{number}m" if suffix[0] in "KM" else number
                advice = f"write {meant}, or check whether the CPU and memory values are swapped"
                yield finding_on(block, written, message, advice, Fix(written.text, meant, safe=False))
        elif written.resource in (MEMORY, EPHEMERAL_STORAGE) and 0 < quantity.nanos < MIB * NANO:
            # As a lower bound, one byte is a way to say "anything"; and a pod can do with little disk.
            is_milli = split_suffix(written.text)[1] == "m"
            if is_milli or (written.resource == MEMORY and not written.field.startswith("min.")):
                yield _too_few_bytes(block, written, quantity)


def _too_few_bytes(block: Block, written: Written, quantity: Quantity) -> Finding:
    number, suffix = split_suffix(written.text)
    count = decimal(quantity.nanos, NANO, 9) if quantity.value < 1000 else f"{quantity.value:,}"
    message = f"{field_name(written.field)} {written.text} is {count} byte{'' if count == '1' else 's'}"
    message += {"m": ": `m` means thousandths, not megabytes", "": ": a bare number counts bytes"}.get(suffix, "")
    # Small numbers are gigabytes, unless an `m` says otherwise.
    meant = f"{number}{'Gi' if suffix == '' and quantity.value <= 16 else 'Mi'}"
    is_plain = suffix == "m" and number.isdigit() and quantity.milli < 100_000
    return finding_on(block, written, message, f"write {meant}", Fix(written.text, meant, is_plain))


def surprising_quantity(manifest: Manifest) -> Iterator[Finding]:
    for block, written, quantity in _amounts(manifest):
        if surprise := _misread(written, quantity) or (written.resource == CPU and _odd_cpu(block, written, quantity)):
            problem, advice, meant = surprise
            fix = Fix(written.text, meant, safe=False) if meant else None
            yield finding_on(block, written, f"{field_name(written.field)} {problem}", advice, fix)


def _misread(written: Written, quantity: Quantity) -> tuple[str, str, str | None] | None:
    text = written.text
    if not quantity and not any(map(str.isdigit, split_suffix(text)[0])):
        problem = "has no value" if written.state == "empty" else f"{quoted(text)} has no number"
        return (
            f"{problem}, so it is stored as 0 and gets no default",
            "write an amount, or leave the key out",
            None,
        )
    if written.sent and text[0] in "0+" and text.isalnum() and (not text.isdigit() or int(text) != quantity.value):
        meant = text.lstrip("0") if text.isdigit() else None
        base = {"x": "hexadecimal", "b": "binary"}.get(text[1].lower(), "octal")
        return (
            f"{text} is {base} to YAML, so it is stored as {quantity.value}",
            f"write {meant or quantity.value}",
            meant,
        )
    return None


def _odd_cpu(block: Block, written: Written, quantity: Quantity) -> tuple[str, str, str | None] | None:
    text = written.text
    if quantity.nanos > 0 and quantity.stored() != quantity:
        number, suffix = split_suffix(text)
        stored = amount(CPU, quantity.stored())
        advice = f"write {stored}" + (f", or {number} if cores are meant" if suffix == "m" else "")
        return f"{text} is finer than 1m, so it is stored as {stored}", advice, None
    is_limit = written.field in ("limits.cpu", "default.cpu")
    if is_limit and 0 < quantity.milli < _SMALLEST_CPU_LIMIT:
        problem = f"{text} acts as {_SMALLEST_CPU_LIMIT}m, the least that the kernel enforces: 1 ms in every 100 ms"
        return (
            problem,
            f"write {quantity.milli} if cores are meant, or else {_SMALLEST_CPU_LIMIT}m or more",
            None,
        )
    if quantity.value >= _MANY_CORES and text.isdigit():
        memory = [other.quantity for other in block.quantities if other.resource == MEMORY and other.quantity]
        if memory and MIB <= max(memory).value < quantity.value * _LEAST_MEMORY_PER_CORE:
            problem = f"{text} is {text} whole cores, beside {amount(MEMORY, max(memory))} of memory"
            return problem, f"write {text}m if millicores are meant", f"{text}m"
    return None


def fractional_bytes(manifest: Manifest) -> Iterator[Finding]:
    for block, written, quantity in _amounts(manifest):
        if not quantity.is_whole and quantity.value >= MIB and is_bytes(written.resource):
            meant = f"{-(-quantity.value // MIB)}Mi"
            message = f"{field_name(written.field)} {written.text} is not a whole number of bytes"
            if written.text != str(quantity.stored()):
                message += f", so Kubernetes warns and shows it as {quantity.stored()}"
            yield finding_on(block, written, message, f"write {meant}", Fix(written.text, meant, safe=False))


def decimal_memory_unit(manifest: Manifest) -> Iterator[Finding]:
    for block, written, quantity in _amounts(manifest):
        number, suffix = split_suffix(written.text)
        if written.resource == MEMORY and quantity.nanos > 0 and suffix in _DECIMAL_BYTE_SUFFIXES:
            meant = f"{number}{suffix.upper()}i"
            binary = parse_quantity(meant)
            less = decimal((binary - quantity).nanos * 100, binary.nanos, 1)
            message = f"{field_name(written.field)} {written.text} is {size(quantity.value)}, {less}% less than {meant}"
            advice = f"write {meant} if powers of 1024 are meant"
            yield finding_on(block, written, message, advice, Fix(written.text, meant, safe=False))
