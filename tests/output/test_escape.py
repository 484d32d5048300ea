"""Names, values and paths from a repository stay text in every format."""

import json
import os
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reslint.output.check.formats import FORMATS
from reslint.output.escape import markdown, printable
from tests.output.support import WRONG_UNIT, named
from tests.support import deployment

HOSTILE = [
    "a\n::warning::b\r::notice::c",
    "::warning file=a,line=1::b%0A",
    "##[warning]a ###[b] ##vso[task.complete]c ##teamcity[d]",
    "\x1b[2J\x1b]0;a\x07\x9b1m\x08\u202e\u2028",
    "<b a='1'>&amp;]]><!--\ufffe",
    "a|b `c` **d** _e_ ~~f~~ [g](1) ![h](i) {0} \\",
]
hostile = pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def write(project, text):
    """As a file's name, an object's name, a quantity and a comment in an excerpt."""
    project.write(f"{text}.yaml", named(text).encode())
    project.write("value.yaml", deployment(f"{{limits: {{cpu: 1, memory: {json.dumps('1' + text)}}}}}").encode())
    comment = re.sub("[\x00-\x1f\x7f-\x9f\u2028\ufffe]", "", text)
    project.write("comment.yaml", deployment(f"{WRONG_UNIT} # {comment}", name="other").encode())


@hostile
@pytest.mark.parametrize("format", FORMATS)
def test_nothing_reaches_a_terminal_or_a_runner(project, format, text):
    write(project, text)
    code, out, _ = project.run("check", "--format", format)
    assert code == 1
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u2028]", out)
    assert not re.search(r"##\w*\[", out)
    commands = re.findall(r"^\s*::(\w+)", out, re.M)
    assert commands == (["error"] * 3 if format == "github" else [])


@hostile
def test_json_keeps_the_text_exactly(project, text):
    write(project, text)
    assert (f"{text}.yaml", text) in [(f["location"]["path"], f["object"]["name"]) for f in project.findings()]


@hostile
def test_junit_gains_no_element(project, text):
    write(project, text)
    root = ElementTree.fromstring(project.run("check", "--format", "junit").out)
    assert [element.tag for element in root.iter()] == ["testsuites", "testsuite", *["testcase", "failure"] * 3]
    assert any(printable(text) in failure.get("message") for failure in root.iter("failure"))


@hostile
def test_markdown_gains_no_markup(project, text):
    write(project, text)
    html = GFM.render(project.run("check", "--format", "markdown").out)
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "table", "thead", "tbody", "tr", "th", "td", "p"}
    assert html.count("<td>") == 3 * 5


@hostile
def test_sarif_gains_no_link(project, text):
    write(project, text)
    for result in json.loads(project.run("check", "--format", "sarif").out)["runs"][0]["results"]:
        unescaped = re.sub(r"\\.|\{\{|\}\}", "", result["message"]["text"])
        assert not set(unescaped) & set("[]{}")


def test_a_github_property_ends_where_it_should(project):
    project.write("a,line=9::50%.yaml", deployment(WRONG_UNIT))
    assert project.run("check", "--format", "github").out.startswith("::error file=a%2Cline=9%3A%3A50%25.yaml,line=11,")


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_name_that_is_not_utf_8(project, format):
    try:
        project.write(os.fsdecode(b"caf\xe9.yaml"), deployment(WRONG_UNIT))
    except (OSError, UnicodeDecodeError):
        pytest.skip("this file system takes only UTF-8 names")
    code, out, _ = project.run("check", "--format", format)
    assert code == 1 and ("caf%E9.yaml" if format == "sarif" else "udce9.yaml") in out


@pytest.mark.parametrize("words", [("--\x1b[2J\n::error::a",), ("--format", "##[a]"), ("\x1b[2J\n::error::a",)])
def test_a_usage_error_quotes_arguments_as_text(project, words):
    code, _, err = project.run("check", *words)
    assert code == 2 and not re.search(r"\x1b|^::|##\[", err, re.M)


@given(st.text(st.sampled_from([*"ab1 \n\\`*_[]()<>&;#!|~:@/.-"])))
def test_escaped_markdown_reads_as_it_was_written(text):
    (inline,) = GFM.parseInline(markdown(text))
    assert {token.type for token in inline.children} <= {"text"}
    assert "".join(token.content for token in inline.children).replace("\u200b", "") == printable(text)


@pytest.mark.parametrize("live", ["@team", "#12", "GH-12", "https://a.test", "WWW.a.test", ":tada:", ":+1:"])
def test_what_github_would_link_after_rendering_is_broken_up(live):
    assert live not in GFM.renderInline(markdown(f"a {live} b"))
