"""Running the engine itself, with no command line and no output format."""

from reslint.checks import registry
from reslint.engine.check import check
from reslint.project import Options, Project


def analysed(*paths, **options):
    return Project(paths, Options(**options)).analysis


def checked(*paths, **options):
    return check(analysed(*paths, **options))


def levels(*paths, **options):
    return [(finding.rule, finding.severity) for finding in checked(*paths, **options).findings]


def register(monkeypatch, *rules):
    for rule in rules:
        monkeypatch.setitem(registry.RULES, rule.id, rule)
    monkeypatch.setattr("reslint.engine.precedence.owners_of", registry.owners_of.__wrapped__)
