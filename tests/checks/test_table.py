"""The table names its checks as text, so the type checker cannot hold it to them."""

import inspect

import pytest

from reslint.checks.rule import Check
from reslint.checks.table import TABLE


@pytest.mark.parametrize("rule", TABLE, ids=lambda rule: rule.id)
def test_each_check_exists_and_takes_the_options_of_its_rule(rule):
    checks = {field: check for field, check in rule._asdict().items() if isinstance(check, Check)}
    assert checks
    for field, check in checks.items():
        arguments = {option.name.replace("-", "_"): option.default for option in rule.options}
        if rule.defers_to and field != "on_manifest":
            arguments["is_reported"] = None
        inspect.signature(check.function).bind("the subject", **arguments)


def test_a_topic_is_not_loaded_for_a_subject_that_fails_the_condition():
    check = Check("absent_topic.check", lambda subject: subject == "wanted")
    assert list(check("other")) == []
    with pytest.raises(ModuleNotFoundError):
        check("wanted")
