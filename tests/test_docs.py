"""The output that the docs show is real, and their links lead somewhere."""

import re
import shlex

import pytest

from tests.support import ROOT, Project, needs

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples():
    for page in PAGES:
        for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
            for command, output in re.findall(r"^\$ reslint (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                words = shlex.split(command)
                folders = [ROOT / word for word in words if word.startswith("testdata")]
                tools = {"helm": "Chart.yaml", "kustomize": "kustomization.yaml"}
                needed = [tool for tool, name in tools.items() if any(any(one.rglob(name)) for one in folders)]
                yield pytest.param(words, output, id=f"{page.name}: {command}", marks=needs(*needed))


@pytest.mark.parametrize(("words", "shown"), list(examples()))
def test_example(monkeypatch, words, shown):
    monkeypatch.chdir(ROOT)
    printed = Project(ROOT).run(*words).out
    pattern = "".join("(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    assert re.fullmatch(pattern, printed), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in PAGES[0].read_text()
    ] == []


def test_the_rule_index_is_current(project):
    assert project.run("rule", "--format", "markdown").out in (ROOT / "docs" / "rules.md").read_text()


def test_the_library_example_runs():
    [code] = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / "architecture.md").read_text(), re.M | re.S)
    names = {}
    exec(code, names)
    assert names["pod"].containers[0].resources.requests["cpu"].origin == "limit"
