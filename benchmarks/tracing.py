"""How often a mistake in a values file, a base or a patch is reported on its own line.

    python benchmarks/tracing.py FOLDER...

Each folder is copied, and every memory request and limit in it is made a mistake; each empty `resources: {}` in a
values file gets one. First every mistake has a number of its own, so that a finding's message tells its true line.
Then all have the same number, so that matching by value cannot work.
"""

import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from reslint.engine.analysis import analyse
from reslint.engine.check import check
from reslint.finding import Finding
from reslint.settings import RuleChoice, Settings
from reslint.workspace.repository import Repository

_MEMORY = re.compile(r"""^([ -]*(?:memory|value): *)["']?[0-9.]+[MG]i?["']?(?= *(?:#.*)?$)""")
_EMPTY = re.compile(r"^( *\w*[rR]esources: *)\{\}")
Site = tuple[str, int]


def plant(source: Path, copy: Path, *, unique: bool) -> dict[str, Site]:
    shutil.copytree(source, copy, copy_function=shutil.copyfile)
    sites: dict[str, Site] = {}
    for path in sorted(copy.rglob("*.y*ml")):
        lines = path.read_text(errors="surrogateescape").split("\n")
        for index, line in enumerate(lines):
            mistake = f"{10_001 + 2 * len(sites)}m"
            written = mistake if unique else "400m"
            lines[index] = _MEMORY.sub(rf"\g<1>{written}", line)
            if "values" in path.name:
                lines[index] = _EMPTY.sub(rf"\g<1>{{{'limits: {memory: ' + written + '}'}}}", lines[index])
            if lines[index] != line:
                sites[mistake] = path.relative_to(copy).as_posix(), index + 1
        path.write_text("\n".join(lines), errors="surrogateescape")
    return sites


def rendered_findings(folder: Path) -> dict[object, Finding]:
    os.chdir(folder)
    settings = Settings(rules=RuleChoice(select=("wrong-unit",)), cache=False)
    analysis = analyse(Repository(["."], settings), settings)
    built = {
        unit.name for unit in analysis.units if any(s.render and s.manifests and not s.failed for s in unit.sources)
    }
    found = (finding for finding in check(analysis).occurrences if finding.units[0] in built)
    return {(finding.units, finding.object, finding.fields): finding for finding in found}


def measure(source: Path) -> Counter[tuple[str, str]]:
    tally: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        sites = plant(source, Path(temporary, "unique"), unique=True)
        plant(source, Path(temporary, "same"), unique=False)
        runs = {name: rendered_findings(Path(temporary, name)) for name in ("unique", "same")}
        os.chdir(source)
    for key, first in runs["unique"].items():
        site = sites.get(first.message.split()[2])
        for name, findings in runs.items() if site else ():
            span = findings[key].span if key in findings else None
            verdict = "approximate" if span is None or span.approximate else "right" if span[:2] == site else "wrong"
            tally[name, verdict] += 1
            if verdict != "right":
                print(f"  {name}: {verdict}: {key} is at {site}, reported at {span}")
    return tally


def main() -> None:
    total = sum(map(measure, [Path(folder).resolve() for folder in sys.argv[1:]]), Counter[tuple[str, str]]())
    for name in ("unique", "same"):
        print(
            f"{name} numbers:",
            ", ".join(f"{total[name, verdict]} {verdict}" for verdict in ("right", "approximate", "wrong")),
        )


if __name__ == "__main__":
    main()
