import pytest

from tests.support import deployment


@pytest.mark.parametrize("name", ["-x.yaml", "--config=other.yaml", "--ignore=missing-requests,/a.yaml"])
def test_a_file_that_is_named_like_an_option_is_checked(project, name):
    project.write(name, deployment(None))
    assert project.found(name) == project.found(name, "--workers", "1") == [f"missing-requests@{name}:9"]
