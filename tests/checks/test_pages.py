"""Each rule's page has the same shape, and its examples do what it says."""

import re
import shlex

import pytest

from reslint.checks.pages import read_page
from reslint.checks.registry import RULES
from tests.support import ROOT, needs, needs_cel

FENCE = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.M | re.S)
FLAGS = re.compile(r"<!-- flags: (.*) -->\n\Z")
PROGRAMS = {
    "not-rendered": ["helm"],
    "unused-value": ["helm"],
    "unused-patch": ["kustomize"],
    "destructive-patch": ["kustomize"],
}
MARKS = {rule: needs(*programs) for rule, programs in PROGRAMS.items()} | {"policy-violation": needs_cel}
every_rule = pytest.mark.parametrize("rule", [pytest.param(rule, marks=MARKS.get(rule, ())) for rule in RULES])


def sections(rule):
    """The text under each heading; the introduction is under ""."""
    introduction, *parts = re.split(r"^## (.*)\n", read_page(rule).markdown, flags=re.M)
    return {"": introduction, **dict(zip(parts[::2], parts[1::2], strict=True))}


def example(project, rule, heading):
    """Writes the example and its side files, and returns the arguments that check it."""
    page, own = read_page(rule).markdown, sections(rule)[heading]
    # Where both examples have a side file of one name, each gets its own.
    for _, name, content in (*FENCE.findall(page), *FENCE.findall(own)):
        if name:
            project.write(name, content)
    (manifest,) = [content for language, name, content in FENCE.findall(own) if language == "yaml" and not name]
    project.write("example.yaml", manifest)
    flags = FLAGS.search(page)
    return ["example.yaml", "--extend-select", rule, *shlex.split(flags[1] if flags else "")]


def test_every_page_belongs_to_a_rule():
    assert {path.stem for path in (ROOT / "rules").glob("*.md")} == set(RULES)


@every_rule
def test_shape(rule):
    page = read_page(rule)
    assert page.markdown.startswith(f"# {rule}\n\n{page.summary}\n\n")
    assert len(page.summary) <= 80
    assert page.summary.endswith(".")
    assert page.description in " ".join(sections(rule)[""].split())
    assert list(sections(rule)) == ["", "Bad", "Good", "Fix"]
    # The page is shown in terminals and in SARIF viewers, where a relative link leads nowhere.
    assert not re.search(r"\]\((?!https://)", page.markdown)


@pytest.mark.parametrize(
    ("rule", "option"), [(rule.id, option) for rule in RULES.values() for option in rule.options], ids=str
)
def test_an_option_is_named_with_its_default(rule, option):
    text = " ".join(sections(rule)[""].split())
    default = "" if option.default is None else rf"[^`]*?(?<![\d.]){re.escape(f'{option.default:g}')}(?!\.?\d)"
    assert re.search(f"`{option.name}`{default}", text)


@every_rule
def test_the_bad_example_gives_this_rule_alone(project, rule):
    findings = project.findings(*example(project, rule, "Bad"))
    assert {(finding["rule"], finding["severity"]) for finding in findings} == {(rule, RULES[rule].level)}


@every_rule
def test_the_good_example_gives_nothing(project, rule):
    report = project.json("check", *example(project, rule, "Good"))
    assert report["findings"] == []
    assert (report["summary"]["files"], report["summary"]["suppressed"]) == (1, 0)


@every_rule
def test_the_rule_command_prints_the_page(project, rule):
    result = project.run("rule", rule)
    assert result.code == 0
    assert read_page(rule).summary in result.out
