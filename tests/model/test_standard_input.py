import pytest


@pytest.mark.parametrize(
    "text", ["", "\n \n", "---\n# Source: a.yaml\n---\n", "Error: no such chart\n", "null\n", "{}"]
)
def test_input_without_an_object_does_not_pass(project, text):
    assert project.rules("-", stdin=text) == ["not-checked"]
    assert project.run("check", "-", stdin=text).code == 1
    assert len(project.json("budget", "-", stdin=text)["not_checked"]) == 1


@pytest.mark.parametrize("text", ["apiVersion: v1\nkind: List\nitems: []\n", "apiVersion: v1\nkind: Service\n"])
def test_objects_without_pods_pass(project, text):
    assert project.rules("-", stdin=text) == []
