"""From a project to what was downloaded for it."""

from reslint.project import Project
from reslint.render.helmfile_names import has_helmfile_name
from reslint.render.store.remote import without_secrets
from reslint.reports.fetch.records import FetchedItem, FetchReport
from reslint.workspace.folders import store_folder


def fetch_report(project: Project) -> FetchReport:
    items = tuple(
        FetchedItem(remote.kind, without_secrets(remote.address), remote.version, outcome, cause or None)
        for remote, outcome, cause in project.downloads
    )
    notices = []
    if not project.settings.allow_helmfile and any(map(has_helmfile_name, project.repository.named_manifests)):
        notices.append("the charts of a Helmfile are known only once it has run; pass --allow-helmfile to fetch them")
    return FetchReport(store_folder(), items, tuple(notices))
