"""`reslint server`."""

import sys
from importlib.util import find_spec

import click

from reslint import api


@click.command(short_help="Serve an editor.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some clients pass it to every server.
def server() -> int:
    """Run a language server on standard input and output. An editor starts it.

    It takes its options from each repository's config. It never fetches anything, and never runs helmfile.
    """
    if find_spec("pygls") is None:
        raise api.UsageError("the server needs pygls: install reslint with its extra, as `reslint[server]`")
    if sys.stdin is None or sys.stdout is None:
        raise api.UsageError("the server talks on standard input and output, and one of them is closed")
    from reslint.server.protocol import serve

    return serve()
