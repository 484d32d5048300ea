"""The step of the GitHub action that keeps one comment on a pull request up to date.

    python -m reslint.action REPORT KEY [--only-update]

It takes the rest from the runner's environment, and exits with 1 if the comment does not hold the report.
"""

import http.client
import json
import os
import re
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import click

from reslint.commands.terminal import notice

_TIMEOUT = 30  # seconds
_LONGEST_COMMENT = 65_536
_MOST_PAGES = 100
_NEXT_PAGE = re.compile(r'<([^>]+)>;\s*rel="next"')


class GitHubError(Exception):
    def __init__(self, problem: str, status: int | None = None) -> None:
        super().__init__(problem)
        self.status = status


class _Comment(NamedTuple):
    id: int
    body: str
    author: str
    is_by_bot: bool


class PullRequestComments:
    """The comments of one pull request, through GitHub's REST API. There they are the comments of an issue."""

    def __init__(self, api: str, token: str, repository: str, number: int) -> None:
        self._api = api.rstrip("/")
        self._token = token
        self._list = f"{self._api}/repos/{repository}/issues/{number}/comments"
        self._each = f"{self._api}/repos/{repository}/issues/comments"

    def keep_one(self, marker: str, text: str, only_update: bool) -> None:
        """Afterwards one comment of ours starts with the marker, and holds the text."""
        body = f"{marker}\n{text}"[:_LONGEST_COMMENT]
        own = self._own([comment for comment in self._all() if comment.body.startswith(marker)])
        is_posted = bool(own) and (own[0].body.strip() == body.strip() or self._change("PATCH", own[0], body))
        if not is_posted and not only_update:
            self._request("POST", self._list, body)
        # Two runs at once may each have posted one.
        for duplicate in own[1:]:
            self._change("DELETE", duplicate)

    def _all(self) -> Iterator[_Comment]:
        url = f"{self._list}?per_page=100"
        for _ in range(_MOST_PAGES):
            page, link = self._request("GET", url)
            try:
                yield from map(_comment, page)
            except (TypeError, KeyError, AttributeError):
                raise GitHubError("GitHub's answer is no list of comments") from None
            if not (following := _NEXT_PAGE.search(link)):
                return
            url = following[1]
            if not url.startswith(f"{self._api}/"):
                raise GitHubError("the next page of comments is not at GitHub's API, so the token was not sent there")
        raise GitHubError("the pull request has too many comments")

    def _own(self, marked: list[_Comment]) -> list[_Comment]:
        """Anybody can copy the marker, and the token may be allowed to edit what they wrote."""
        if not marked:
            return []
        try:
            user, _ = self._request("GET", f"{self._api}/user")
        except GitHubError as error:
            # The token of a workflow or an app belongs to no user, and its comments are those of a bot.
            if error.status not in (403, 404):
                raise
            return [comment for comment in marked if comment.is_by_bot]
        return [comment for comment in marked if isinstance(user, dict) and comment.author == user.get("login")]

    def _change(self, method: str, comment: _Comment, body: str | None = None) -> bool:
        """False if somebody has deleted the comment in the meantime."""
        try:
            self._request(method, f"{self._each}/{comment.id}", body)
        except GitHubError as error:
            if error.status != 404:
                raise
            return False
        return True

    def _request(self, method: str, url: str, body: str | None = None) -> tuple[Any, str]:
        """The answer, and its Link header."""
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "reslint",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        data = None if body is None else json.dumps({"body": body}).encode()
        request = urllib.request.Request(url, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT) as response:
                return json.loads(response.read() or "null"), response.headers.get("Link", "")
        except urllib.error.HTTPError as error:
            error.close()
            hint = "; it takes `pull-requests: write`, which a fork's pull request lacks" if error.code == 403 else ""
            raise GitHubError(f"GitHub answered {error.code} {error.reason}{hint}", error.code) from None
        except (OSError, http.client.HTTPException) as error:
            raise GitHubError(f"GitHub cannot be reached: {error}") from None
        except ValueError:  # Its message could quote the token.
            raise GitHubError("the token is malformed, or GitHub's answer is not JSON") from None


def _comment(data: Any) -> _Comment:
    user = data["user"] or {}  # It is null for an account that was deleted.
    return _Comment(int(data["id"]), data.get("body") or "", user.get("login", ""), user.get("type") == "Bot")


def _comments_of_this_run() -> PullRequestComments:
    try:
        number = int(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]["number"])
        api, repository = os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"]
    except (OSError, ValueError, KeyError, TypeError):
        raise GitHubError("this run is not for a pull request") from None
    if not (token := os.environ.get("INPUT_TOKEN", "").strip()):
        raise GitHubError("the input token is empty")
    return PullRequestComments(api, token, repository, number)


@click.command()
@click.argument("report", type=click.Path(exists=True, path_type=Path))
@click.argument("key")
@click.option("--only-update", is_flag=True, help="Post no comment where there is none yet.")
def post_comment(report: Path, key: str, only_update: bool) -> None:
    """Put the Markdown in REPORT into the pull request's comment for KEY."""
    try:
        marker = f"<!-- reslint diff: {quote(key, safe='')} -->"
        _comments_of_this_run().keep_one(marker, report.read_text(encoding="utf-8"), only_update)
    except GitHubError as error:
        notice(f"no comment was posted, so the report is in the job summary: {error}")
        raise SystemExit(1) from None


if __name__ == "__main__":
    post_comment()
