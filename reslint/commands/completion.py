"""`reslint completion`."""

import click
from click.shell_completion import get_completion_class

from reslint.commands.terminal import emit
from reslint.output.printout import Printout


@click.command(short_help="Print a shell's completion script.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the completion script for SHELL. In ~/.bashrc:

    eval "$(reslint completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer
    emit(Printout(completer(context.find_root().command, {}, "reslint", "_RESLINT_COMPLETE").source() + "\n"))
