"""SARIF 2.1.0, as GitHub code scanning reads it."""

import os
import re
from urllib.parse import quote

import attrs
import sarif_om as om

from reslint import __version__
from reslint.checks.pages import read_page
from reslint.checks.registry import RULES
from reslint.checks.rule import Rule
from reslint.edits import Edit, edit_of_fix
from reslint.engine.report import Report
from reslint.finding import RANK, Finding
from reslint.output.check.fingerprints import unique_fingerprints
from reslint.output.escape import printable
from reslint.output.json_data import dump
from reslint.output.printout import Printout
from reslint.span import Span
from reslint.workspace.repository import STDIN, Repository

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub refuses an upload with more.
MAX_RESULTS = 25_000
_MAX_DESCRIPTION = 1024
_SEVERITIES = {"error": "error", "warning": "warning", "note": "recommendation"}


def render(report: Report) -> Printout:
    findings = report.findings
    pairs = list(zip(findings, unique_fingerprints(findings), strict=True))
    notices = []
    if len(pairs) > MAX_RESULTS:
        notice = f"Only the {MAX_RESULTS:,} most severe of {len(pairs):,} findings are listed."
        notices.append(om.Notification(message=om.Message(text=notice)))
        pairs = sorted(pairs, key=lambda pair: -RANK[pair[0].severity])[:MAX_RESULTS]
    driver = om.ToolComponent(
        name="reslint", version=__version__, semantic_version=__version__, rules=list(map(_rule, RULES.values()))
    )
    run = om.Run(
        tool=om.Tool(driver=driver),
        column_kind="unicodeCodePoints",
        invocations=[om.Invocation(not report.has_fault, tool_execution_notifications=notices or None)],
        results=[_result(finding, fingerprint, report.repository) for finding, fingerprint in pairs],
    )
    return dump(_plain(om.SarifLog(schema_uri=SCHEMA, version="2.1.0", runs=[run])))


def _plain(thing: object) -> object:
    """The object model as JSON data. Levels and columns are written even where they are the default."""
    if isinstance(thing, list):
        return list(map(_plain, thing))
    if not attrs.has(type(thing)):
        return thing
    return {
        field.metadata["schema_property_name"]: _plain(value)
        for field in attrs.fields(type(thing))  # type: ignore[arg-type]
        if (value := getattr(thing, field.name)) is not None
        and (field.name == "level" or not (isinstance(field.default, attrs.Factory) or value == field.default))  # type: ignore[arg-type]
    }


def _rule(rule: Rule) -> object:
    page = read_page(rule.id)
    return om.ReportingDescriptor(
        id=rule.id,
        name=rule.id.title().replace("-", ""),
        short_description=om.MultiformatMessageString(text=page.summary[:_MAX_DESCRIPTION]),
        full_description=om.MultiformatMessageString(text=page.description[:_MAX_DESCRIPTION]),
        help=om.MultiformatMessageString(text=page.markdown, markdown=page.markdown),
        default_configuration=om.ReportingConfiguration(level=rule.level, enabled=not rule.opt_in),
        properties={
            "tags": ["kubernetes", "resources"],
            "precision": "very-high" if rule.level == "error" else "high",
            "problem.severity": _SEVERITIES[rule.level],
        },
    )


def _text(text: str) -> str:
    """Square brackets would make a link, and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")


def _sentence(text: str) -> str:
    # A field's name, such as `limits.cpu` or `maxReplicas`, keeps its case.
    capitalised = re.sub(r"^[a-z](?=[a-z]*(?:[ ,]|$))", lambda found: found[0].upper(), text)
    return _text(capitalised) + ("" if text.endswith((".", "?")) else ".")


def _artifact(path: str, repository: Repository) -> object:
    if path == STDIN:
        return om.ArtifactLocation(uri="stdin")
    # GitHub cannot show lines through a link.
    return om.ArtifactLocation(uri=quote(os.fsencode(path if repository.leaves(path) else repository.real(path))))


def _region(span: Span) -> object:
    end_column = max(span.end_column, span.column + 1) if span.end_line == span.line else span.end_column
    return om.Region(start_line=span.line, start_column=span.column, end_line=span.end_line, end_column=end_column)


def _physical(span: Span, repository: Repository) -> object:
    return om.PhysicalLocation(artifact_location=_artifact(span.path, repository), region=_region(span))


def _result(finding: Finding, fingerprint: str, repository: Repository) -> object:
    sentences = [_sentence(finding.full_message)]
    if finding.object:
        sentences.append(_sentence(f"in {finding.object}"))
    sentences += (f"Related: [{_text(one.message)}]({number})." for number, one in enumerate(finding.related, 1))
    if finding.help:
        sentences.append(_sentence(finding.help))
    related = [
        om.Location(
            id=number, physical_location=_physical(one.span, repository), message=om.Message(text=_text(one.message))
        )
        for number, one in enumerate(finding.related, 1)
    ]
    edit = edit_of_fix(finding, repository)
    return om.Result(
        rule_id=finding.rule,
        rule_index=list(RULES).index(finding.rule),
        level=finding.severity,
        message=om.Message(text=" ".join(sentences)),
        locations=[om.Location(physical_location=_physical(finding.span, repository))],
        related_locations=related or None,
        # GitHub's own key is left for its upload action to fill in.
        partial_fingerprints={"reslint/v1": fingerprint},
        fixes=[_fix(edit, finding, repository)] if edit else None,
        properties={"units": list(finding.units)} if finding.units else None,
    )


def _fix(edit: Edit, finding: Finding, repository: Repository) -> object:
    replacement = om.Replacement(deleted_region=_region(edit.span), inserted_content=om.ArtifactContent(text=edit.text))
    is_safe = finding.fix is not None and finding.fix.safe
    return om.Fix(
        description=om.Message(
            text=_sentence(f"write {edit.text}" + ("" if is_safe else ", if that is what is meant"))
        ),
        artifact_changes=[
            om.ArtifactChange(artifact_location=_artifact(edit.span.path, repository), replacements=[replacement])
        ],
    )
