"""The action's one comment, against a stand-in for GitHub's API."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from reslint.action import post_comment
from tests.github_api import BOT, OWNER, PERSONAL_TOKEN, READ_ONLY_TOKEN, WORKFLOW_TOKEN, serving

MARKER = "<!-- reslint diff: reslint -->\n"


@pytest.fixture
def github(tmp_path):
    with serving(tmp_path) as server:
        yield server


@pytest.fixture
def post(github, tmp_path):
    def run(text, *options, key="reslint", token=WORKFLOW_TOKEN):
        report = tmp_path / "report.md"
        report.write_text(text, encoding="utf-8")
        environment = github.environment | {"INPUT_TOKEN": token}
        return CliRunner().invoke(post_comment, [*options, str(report), key], env=environment, catch_exceptions=False)

    return run


def writes(github):
    return [method for method, _ in github.requests if method != "GET"]


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, PERSONAL_TOKEN])
def test_it_posts_once_and_then_edits_only_when_the_text_differs(github, post, token):
    assert [post(text, token=token).exit_code for text in ("1 → 2", "1 → 3", "1 → 3")] == [0, 0, 0]
    assert (github.bodies, writes(github)) == ([f"{MARKER}1 → 3"], ["POST", "PATCH"])


@pytest.mark.parametrize("before", [0, 99, 100, 250])
def test_it_finds_its_comment_on_any_page(github, post, before):
    for number in range(300):
        github.add(*((f"{MARKER}old", BOT) if number == before else ("looks good", None)))
    post("new")
    assert (len(github.bodies), github.bodies[before]) == (300, f"{MARKER}new")


@pytest.mark.parametrize(("token", "other"), [(WORKFLOW_TOKEN, OWNER), (PERSONAL_TOKEN, BOT)])
def test_it_leaves_a_copy_of_its_marker_by_somebody_else(github, post, token, other):
    github.add(f"{MARKER}copied", other)
    post("new", token=token)
    assert github.bodies == [f"{MARKER}copied", f"{MARKER}new"]


def test_each_category_has_its_own_comment(github, post):
    for text, key in (("a", "prod"), ("b", "prod --> x"), ("c", "prod")):
        post(text, key=key)
    assert [body.split("-->")[1:] for body in github.bodies] == [["\nc"], ["\nb"]]


def test_duplicates_from_runs_at_one_time_are_removed(github, post):
    for text in ("a", "b"):
        github.add(MARKER + text, BOT)
    post("c")
    assert github.bodies == [f"{MARKER}c"]


def test_a_comment_that_is_deleted_meanwhile_is_posted_again(github, post):
    github.add(f"{MARKER}old", BOT)
    github.intercept = lambda method: github.comments.clear() if method == "PATCH" else None
    assert (post("new").exit_code, github.bodies) == (0, [f"{MARKER}new"])


def test_with_nothing_to_say_it_only_corrects_what_it_said(github, post):
    assert (post("nothing", "--only-update").exit_code, github.bodies) == (0, [])
    post("something")
    post("nothing", "--only-update")
    assert github.bodies == [f"{MARKER}nothing"]


def test_a_long_report_is_cut_to_what_github_takes(github, post):
    assert (post("x" * 70_000).exit_code, len(github.bodies[0])) == (0, 65_536)


@pytest.mark.parametrize(
    ("token", "said"),
    [(READ_ONLY_TOKEN, "pull-requests: write"), ("expired", "401"), ("", "token is empty"), ("se\ncret", "malformed")],
)
def test_a_token_that_may_not_write_is_explained(github, post, token, said):
    result = post("new", token=token)
    assert (result.exit_code, github.bodies) == (1, []) and said in result.stderr and "cret" not in result.stderr


@pytest.mark.parametrize("answer", [(502, None), (200, {"message": "no list"}), (200, None)])
def test_a_failed_listing_posts_no_second_comment(github, post, answer):
    github.intercept = lambda method: answer if method == "GET" else None
    assert (post("new").exit_code, writes(github)) == (1, [])


def test_a_link_that_leaves_the_api_is_not_followed(github, post):
    for _ in range(101):
        github.add("looks good")
    github.link_root = f"{github.url}/elsewhere"
    assert (post("new").exit_code, len(github.requests)) == (1, 1)


def test_a_push_has_no_pull_request_to_comment_on(github, post):
    Path(github.environment["GITHUB_EVENT_PATH"]).write_text('{"ref": "refs/heads/main"}')
    result = post("new")
    assert (result.exit_code, github.requests) == (1, []) and "not for a pull request" in result.stderr
