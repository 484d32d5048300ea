"""reslint as a library: paths and options in, the report of a command out.

    from reslint import api

    project = api.Project(["deploy"], api.Options(namespace="shop"))
    for namespace in api.budget(project).namespaces:
        print(namespace.ref.name, namespace.charges.peak["requests.cpu"])

Nothing here prints or exits. A mistake in the options or the config raises `UsageError`. Each function imports the
code of its own report, so that one command does not wait for the imports of all.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from reslint.project import Options, Project
from reslint.settings import UsageError

if TYPE_CHECKING:
    from reslint.reports.budget.records import BudgetReport, SuggestedQuotasReport

__all__ = ["Options", "Project", "UsageError", "budget", "suggest_quotas"]


def budget(project: Project) -> BudgetReport:
    """What each namespace needs at rest, scaled up and during rollouts, against its quotas."""
    from reslint.reports.budget.build import budget_report

    return budget_report(project)


def suggest_quotas(project: Project) -> SuggestedQuotasReport:
    """For each namespace, a ResourceQuota that would hold its peak."""
    from reslint.reports.budget.suggested_quota import suggested_quotas_report

    return suggested_quotas_report(project)
