"""The options of `reslint check`."""

from typing import Any

import click

from reslint.commands.checking import CheckRequest, run_check
from reslint.commands.options import complete_rule, output_option, with_project
from reslint.output.check.formats import FORMATS
from reslint.settings import FAIL_ON


def _split(_context: click.Context, _parameter: click.Parameter, lists: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(rule for text in lists for rule in text.replace(",", " ").split())


_RULE_LIST: dict[str, Any] = {"multiple": True, "metavar": "RULES", "callback": _split, "shell_complete": complete_rule}


@click.command(short_help="Report what is wrong.")
@click.option("--format", type=click.Choice(FORMATS), help="[default: text; github on GitHub Actions]")
@output_option
@click.option("--sarif", type=click.Path(), help="Also write SARIF to this file.")
@click.option("--select", **_RULE_LIST, help="Run only these rules, separated by commas.")
@click.option("--extend-select", **_RULE_LIST, help="Run these rules as well.")
@click.option("--ignore", **_RULE_LIST, help="Do not run these rules.")
@click.option(
    "--fail-on",
    type=click.Choice(FAIL_ON),
    help="Exit 1 on a finding of this level or above.  [default: warning]",
)
@click.option("--baseline", type=click.Path(), help="Report only what this file does not list.")
@click.option("--no-baseline", is_flag=True, help="Report what the config's baseline lists, too.")
@click.option("--write-baseline", type=click.Path(), help="List today's findings in this file, and exit 0.")
@click.option("--since", metavar="REF", help="Report only what the merge base with REF did not have.")
@click.option("--fix", is_flag=True, help="Make the fixes that have one plain meaning.")
@click.option("--diff", is_flag=True, help="Show those fixes as a diff, and change nothing.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: the judgement calls too.")
@click.option("--usage", multiple=True, type=click.Path(), help="Compare with the measured usage in this file.")
@with_project
def check(**arguments: Any) -> int:
    """Report what is wrong with the CPU and memory settings in PATHS.

    PATHS are files and folders (default `.`); `-` is standard input. They say what to report on.
    LimitRanges, quotas and other context come from the whole git repository.
    """
    return run_check(CheckRequest(**arguments))
