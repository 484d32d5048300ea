"""Where the config is found, and what a mistake in it says."""

import json
import re

import pytest
from jsonschema import Draft7Validator

from reslint.config.read import read_config
from reslint.settings import DEFAULT_VERSION
from tests.support import ROOT, deployment

QUIET = "ignore: [missing-requests, missing-memory-limit]\n"


@pytest.fixture
def bare(project):
    project.write("apps/shop/api.yaml", deployment(None))
    return project


@pytest.mark.parametrize("name", [".reslint.yaml", ".reslint.yml"])
def test_found_upwards_with_patterns_relative_to_it(bare, monkeypatch, name):
    bare.write("apps/shop/old.yaml", deployment(None, name="old"))
    bare.write(name, "exclude: [apps/shop/old.yaml]\n")
    bare.commit()
    monkeypatch.chdir("apps/shop")
    assert bare.found() == ["missing-requests@apps/shop/api.yaml:9"]
    assert len(bare.found("--no-config")) == 2


def test_the_search_stops_at_the_repository(bare, monkeypatch):
    bare.write(".reslint.yaml", QUIET)
    assert bare.rules() == []
    bare.git("init", "apps")
    monkeypatch.chdir("apps")
    assert bare.rules() == ["missing-requests"]


def test_found_above_the_paths(bare):
    bare.write("apps/.reslint.yaml", QUIET)
    assert bare.rules("apps/shop/api.yaml") == []


def test_a_named_config_wins_and_is_relative_to_the_working_directory(bare):
    bare.write(".reslint.yaml", "fail-on: never\n")
    bare.write("ci/strict.yaml", "fail-on: note\n")
    bare.write("ci/lax.yaml", "exclude: [apps/shop/]\n")
    assert bare.run("check", "--config", "ci/strict.yaml").code == 1
    assert bare.rules("--config", "ci/lax.yaml") == []
    assert bare.run("check", "--config", "no.yaml") == (2, "", "reslint: error: no.yaml: no such file\n")


@pytest.mark.parametrize(
    "text", ["", "# nothing\n", "---\n", "rules:\nexclude:\nnodes:\n  small:\n", "\ufeffversion: 1\r\n"]
)
def test_an_empty_config_changes_nothing(bare, text):
    bare.write(".reslint.yaml", text)
    assert bare.rules() == ["missing-requests"]


MISTAKES = {
    "exlude: [a]": (2, "has no key `exlude`; did you mean `exclude`?"),
    "ignore:\n- wrong-unit\n- missing-request": (4, "no rule `missing-request`; did you mean `missing-requests`?"),
    "rules:\n  wrong-units: off": (3, "no rule `wrong-units`; did you mean `wrong-unit`?"),
    "rules:\n  wrong-unit: warn": (3, "did you mean `warning`?"),
    "rules:\n  wrong-unit: true": (3, "must be error or warning or note or off"),
    "rules:\n  high-overcommit:\n    memory-ration: 2": (4, "did you mean `memory-ratio`?"),
    "rules:\n  high-overcommit:\n    memory-ratio: two": (4, "must be a number"),
    "rules:\n  high-overcommit:\n    memory-ratio: -1": (4, "minimum of 0"),
    "rules:\n  high-overcommit:\n    memory-ratio: .nan": (4, "must be a number"),
    "overrides:\n- namespace: [a]": (3, "did you mean `namespaces`?"),
    "overrides:\n- namespaces: []\n  ignore: [wrong-unit]": (3, "`namespaces` is empty"),
    "overrides:\n- kinds:\n  ignore: [wrong-unit]": (3, "`kinds` is empty"),
    "overrides:\n- paths: [a]\n  ignore: [wrong-unt]": (4, "did you mean `wrong-unit`?"),
    "exclude: vendor": (2, "`exclude` must be a list"),
    "exclude:\n-": (3, "each item of `exclude` must be text"),
    "exclude: ['!']": (2, "is not a pattern"),
    "fail-on: errors": (2, "did you mean `error`?"),
    "fail-on: note\nfail-on: error": (3, "written twice"),
    "extend-select: [cpu-limit-set, missing-cpu-limit]": (2, "exclude each other"),
    "kubernetes-version: latest": (2, "not a Kubernetes version"),
    "context: [nowhere]": (2, "nowhere does not exist"),
    "context: [..]": (2, "outside the repository"),
    "nodes:\n  small: {cpu: 2}": (3, "`memory` is missing"),
    "nodes:\n  small: {cpu: 2, memory: 4Gi}\nenvironments:\n  prod: {node: smal}": (5, "did you mean `small`?"),
    "environments:\n  prod:\n    overlays: [apps]": (4, "not a folder with a kustomization.yaml"),
    "environments:\n  prod:\n    charts:\n    - chart: apps": (5, "not a folder with a Chart.yaml"),
    "environments:\n  prod:\n    charts:\n    - values: [a]": (5, "needs `chart`"),
    "workload-kinds:\n- {group: a, kind: B}": (3, "needs `templates`"),
    "cgroup: {period: 5}": (2, "minimum of 1000"),
    "version: 2": (2, "this reslint reads version 1"),
    "version: 2\nnew-key: 1": (2, "this reslint reads version 1"),
    "- a": (2, "must be a mapping"),
    "a: b: c": (2, "mapping values"),
    "version: 1\n---\nversion: 1": (4, "one document"),
    "1: 2": (2, "has no key `1`"),
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_is_an_error_at_its_line(bare, text):
    line, message = MISTAKES[text]
    bare.git("init")
    bare.write(".reslint.yaml", f"# Ours.\n{text}\n")
    for _ in range(2):  # A verdict may be cached.
        code, out, err = bare.run("check")
        assert (code, out, err.count("\n")) == (2, "", 1)
        assert err.startswith(f"reslint: error: .reslint.yaml:{line}:")
        assert message in err


def test_every_mistake_is_listed(bare):
    bare.write(".reslint.yaml", "selct: []\nfail-on: x\nignore: [y]\n")
    assert re.findall(r"yaml:(\d)", bare.run("explain").err) == ["1", "2", "3"]


def test_an_unquoted_version_keeps_its_zero(project):
    assert read_config(str(project.write(".reslint.yaml", "kubernetes-version: 1.30\n"))).version == (1, 30)


def test_the_starter_changes_nothing_and_overwrites_nothing(bare):
    before = bare.findings()
    assert bare.run("init").code == 0
    assert bare.findings() == before
    assert read_config(".reslint.yaml").version == DEFAULT_VERSION
    bare.write(".reslint.yaml", QUIET)
    assert bare.run("init").code == 2
    assert bare.read(".reslint.yaml") == QUIET


def test_the_starter_with_its_comments_switched_on(bare):
    bare.run("init")
    bare.write(".reslint.yaml", re.sub(r"(?m)^# (?=[a-z ])", "", bare.read(".reslint.yaml")))
    settings = read_config(".reslint.yaml")
    assert (
        settings.exclude
        and settings.rule_steps[1:]
        and settings.rule_steps[0].choice.rules.levels
        and settings.baseline
    )
    assert "--write-baseline .reslint-baseline.json` makes it" in bare.run("check").err
    assert bare.run("check", "--write-baseline", settings.baseline).code == 0
    assert bare.run("check").code == 0


def test_the_published_schema_is_current(project):
    printed = project.run("init", "--schema").out
    Draft7Validator.check_schema(json.loads(printed))
    stored = (ROOT / "docs/config.schema.json").read_text("utf-8")
    assert printed == stored, "reslint init --schema > docs/config.schema.json"


def test_the_version_may_be_quoted(bare):
    bare.write(".reslint.yaml", 'version: "1"\n')
    assert bare.rules() == ["missing-requests"]


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ('node-count: "3"', "`node-count` must be a whole number; remove the quotes"),
        ("namespace: 123", "`namespace` must be text; put it in quotes"),
    ],
)
def test_a_mistake_that_is_only_one_of_quotes_says_so(bare, text, hint):
    bare.write(".reslint.yaml", text)
    assert hint in bare.run("check").err
