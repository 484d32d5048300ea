"""SARIF 2.1.0, as GitHub code scanning reads it."""

import os
import re
from urllib.parse import quote

import attrs
import sarif_om as om

from reslint import __version__
from reslint.finding import RANK, Finding, Fix
from reslint.output.check.formats import Presentation
from reslint.output.escape import printable
from reslint.output.json_data import dump
from reslint.output.printout import Printout
from reslint.reports.check.records import CheckReport
from reslint.reports.rules.records import RuleDescription
from reslint.span import STDIN, Span

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub refuses an upload with more.
MAX_RESULTS = 25_000
_MAX_DESCRIPTION = 1024
_SEVERITIES = {"error": "error", "warning": "warning", "note": "recommendation"}


def render(report: CheckReport, presentation: Presentation) -> Printout:
    findings, rules = report.findings, presentation.rules()
    indexes = {rule.id: index for index, rule in enumerate(rules)}
    pairs = list(zip(findings, report.fingerprints, strict=True))
    notices = []
    if len(pairs) > MAX_RESULTS:
        notice = f"Only the {MAX_RESULTS:,} most severe of {len(pairs):,} findings are listed."
        notices.append(om.Notification(message=om.Message(text=notice)))
        pairs = sorted(pairs, key=lambda pair: -RANK[pair[0].severity])[:MAX_RESULTS]
    driver = om.ToolComponent(
        name="reslint", version=__version__, semantic_version=__version__, rules=list(map(_rule, rules))
    )
    run = om.Run(
        tool=om.Tool(driver=driver),
        column_kind="unicodeCodePoints",
        invocations=[om.Invocation(not report.has_fault, tool_execution_notifications=notices or None)],
        results=[_result(finding, fingerprint, indexes[finding.rule], report) for finding, fingerprint in pairs],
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


def _rule(rule: RuleDescription) -> object:
    return om.ReportingDescriptor(
        id=rule.id,
        name=rule.id.title().replace("-", ""),
        short_description=om.MultiformatMessageString(text=rule.summary[:_MAX_DESCRIPTION]),
        full_description=om.MultiformatMessageString(text=rule.description[:_MAX_DESCRIPTION]),
        help=om.MultiformatMessageString(text=rule.page, markdown=rule.page),
        default_configuration=om.ReportingConfiguration(level=rule.level, enabled=not rule.is_opt_in),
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


def _artifact(path: str, report: CheckReport) -> object:
    if path == STDIN:
        return om.ArtifactLocation(uri="stdin")
    # GitHub cannot show lines through a link.
    return om.ArtifactLocation(uri=quote(os.fsencode(report.real_paths.get(path, path))))


def _region(span: Span) -> object:
    end_column = max(span.end_column, span.column + 1) if span.end_line == span.line else span.end_column
    return om.Region(start_line=span.line, start_column=span.column, end_line=span.end_line, end_column=end_column)


def _physical(span: Span, report: CheckReport) -> object:
    return om.PhysicalLocation(artifact_location=_artifact(span.path, report), region=_region(span))


def _result(finding: Finding, fingerprint: str, rule_index: int, report: CheckReport) -> object:
    sentences = [_sentence(finding.full_message)]
    if finding.object:
        sentences.append(_sentence(f"in {finding.object}"))
    sentences += (f"Related: [{_text(one.message)}]({number})." for number, one in enumerate(finding.related, 1))
    if finding.help:
        sentences.append(_sentence(finding.help))
    related = [
        om.Location(
            id=number, physical_location=_physical(one.span, report), message=om.Message(text=_text(one.message))
        )
        for number, one in enumerate(finding.related, 1)
    ]
    replaced = report.fix_spans.get(finding)
    return om.Result(
        rule_id=finding.rule,
        rule_index=rule_index,
        level=finding.severity,
        message=om.Message(text=" ".join(sentences)),
        locations=[om.Location(physical_location=_physical(finding.span, report))],
        related_locations=related or None,
        # GitHub's own key is left for its upload action to fill in.
        partial_fingerprints={"reslint/v1": fingerprint},
        fixes=[_fix(finding.fix, replaced, report)] if finding.fix and replaced else None,
        properties={"units": list(finding.units)} if finding.units else None,
    )


def _fix(fix: Fix, span: Span, report: CheckReport) -> object:
    replacement = om.Replacement(deleted_region=_region(span), inserted_content=om.ArtifactContent(text=fix.new))
    return om.Fix(
        description=om.Message(text=_sentence(f"write {fix.new}" + ("" if fix.safe else ", if that is what is meant"))),
        artifact_changes=[
            om.ArtifactChange(artifact_location=_artifact(span.path, report), replacements=[replacement])
        ],
    )
