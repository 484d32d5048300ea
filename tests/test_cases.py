"""Small inputs modelled on public bug reports, and real repositories, against testdata/cases/expected.tsv."""

import shutil

import pytest

from tests.support import SHARED, TESTDATA, needs, needs_shared

CASES = TESTDATA / "cases"


def rows(folder):
    for row in (folder / "expected.tsv").read_text("utf-8").splitlines():
        if not row.startswith("#"):
            name, test, wanted = [*row.split("\t"), ""][:3]
            is_corpus = name.startswith("../corpus/")
            marks = [needs_shared("corpus")] if is_corpus else []
            if is_corpus or (folder / name).is_dir():
                marks.append(needs("helm", "kustomize"))
            source = SHARED / name.removeprefix("../") if is_corpus else folder / name
            yield pytest.param(source, test, wanted.split(), id=source.name, marks=marks)


@pytest.mark.parametrize(("source", "test", "wanted"), [*rows(CASES), *rows(CASES / "faults")])
def test_case(project, source, test, wanted):
    for path in filter(lambda path: path.is_file(), [source, *source.rglob("*")]):
        copy = project.path / (path.relative_to(source) if source.is_dir() else path.name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    rules = {want.partition("@")[0] for want in wanted}
    findings = [finding for finding in project.findings() if finding["severity"] != "note" or finding["rule"] in rules]
    places = [(f["rule"], f["location"]["path"], f["location"]["line"]) for f in findings]
    spellings = {one for r, path, line in places for one in (r, f"{r}@{line}", f"{r}@{path}", f"{r}@{path}:{line}")}
    assert set(wanted) <= spellings
    if test == "only":
        assert {finding["rule"] for finding in findings} == rules
    if test == "no-errors":
        assert [finding for finding in findings if finding["severity"] == "error"] == []
