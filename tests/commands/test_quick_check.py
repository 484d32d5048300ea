from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reslint.commands import check
from reslint.commands.cli import run_cli
from reslint.commands.quick_check import quick_request
from tests.support import deployment

PARTS = (
    *("a.yaml", "a=b", "-", "--", "--fix", "--fix=1", "--unsafe-fixes", "--no-cache", "--no-config", "--no-baseline"),
    *("--config c", "--baseline=b", "--namespace shop", "--namespace=", "--namespace --fix", "--config", "-n a"),
    *("--format json", "--format=sarif", "--format yaml", "--fail-on never", "--fail-on=ERROR", "--since main"),
    *("--select a,b", "--select=c", "--extend-select d", "--ignore e,", "--output o"),
)


@given(st.lists(st.sampled_from(PARTS), max_size=5))
def test_it_reads_a_command_line_as_click_does(parts):
    words = " ".join(parts).split()
    if request := quick_request(words):
        with mock.patch.object(check, "run_check", return_value=0) as run_check:
            assert run_cli(["check", *words]) == 0
        run_check.assert_called_once_with(request)


@pytest.mark.parametrize("name", ["-x.yaml", "--config=other.yaml", "--ignore=missing-requests,/a.yaml"])
def test_a_file_that_is_named_like_an_option_is_checked(project, name):
    project.write(name, deployment(None))
    assert project.found(name) == project.found(name, "--workers", "1") == [f"missing-requests@{name}:9"]
