"""Small inputs modelled on public bug reports, and real repositories, against testdata/cases/expected.tsv."""

import shutil

import pytest

from tests.support import SHARED, TESTDATA, needs, needs_shared

CASES = TESTDATA / "cases"


def rows():
    for row in (CASES / "expected.tsv").read_text().splitlines():
        if not row.startswith("#"):
            name, test, wanted = [*row.split("\t"), ""][:3]
            is_corpus = name.startswith("../corpus/")
            marks = [needs_shared("corpus")] if is_corpus else []
            if is_corpus or (CASES / name).is_dir():
                marks.append(needs("helm", "kustomize"))
            source = SHARED / name.removeprefix("../") if is_corpus else CASES / name
            yield pytest.param(source, test, wanted.split(), id=source.name, marks=marks)


@pytest.mark.parametrize(("source", "test", "wanted"), list(rows()))
def test_case(project, source, test, wanted):
    for path in filter(lambda path: path.is_file(), [source, *source.rglob("*")]):
        copy = project.path / (path.relative_to(source) if source.is_dir() else path.name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    findings = [finding for finding in project.findings() if finding["severity"] != "note"]
    places = [(f["rule"], f["location"]["path"], f["location"]["line"]) for f in findings]
    spellings = {one for r, path, line in places for one in (r, f"{r}@{line}", f"{r}@{path}", f"{r}@{path}:{line}")}
    assert set(wanted) <= spellings
    if test == "only":
        assert {finding["rule"] for finding in findings} == {want.partition("@")[0] for want in wanted}
    if test == "no-errors":
        assert [finding for finding in findings if finding["severity"] == "error"] == []
