"""Links on the way to a kustomization, also on systems that can make none."""

import os
import tempfile

from tests.render.support import TOO_SMALL, base, merge_patch
from tests.support import deployment, needs

pytestmark = needs("kustomize")


def link_as_text(project, name, target):
    """As git checks a link out where `core.symlinks` is off, which is the default on Windows."""
    project.write(name, target)
    blob = project.git("hash-object", "-w", name).strip()
    project.git("config", "core.symlinks", "false")
    project.git("update-index", "--add", "--cacheinfo", f"120000,{blob},{name}")


def test_a_linked_folder_loads_what_lies_beside_its_target(project, monkeypatch):
    monkeypatch.delattr(os, "symlink")
    base(project, deployment(TOO_SMALL), "shared/base")
    project.write("shared/middle/kustomization.yaml", "resources: [../base]\n")
    project.write("prod/kustomization.yaml", "resources: [linked]\n")
    project.commit()
    link_as_text(project, "prod/linked", "../shared/middle")
    [finding] = project.findings()
    assert (finding["location"]["path"], finding["units"]) == ("shared/base/api.yaml", ["prod"])
    assert project.marked(finding["location"]) == "400m"


def test_a_linked_component_is_applied(project, monkeypatch):
    monkeypatch.delattr(os, "symlink")
    base(project)
    project.write("shared/small/kustomization.yaml", "kind: Component\npatches: [{path: patch.yaml}]\n")
    project.write("shared/small/patch.yaml", merge_patch(TOO_SMALL))
    project.write("prod/kustomization.yaml", "resources: [../base]\ncomponents: [small]\n")
    project.commit()
    link_as_text(project, "prod/small", "../shared/small")
    [finding] = project.findings()
    assert (finding["location"]["path"], finding["units"]) == ("shared/small/patch.yaml", ["prod"])


def test_the_temporary_folder_and_the_repository_may_lie_behind_links(project, monkeypatch):
    """As on macOS, where /tmp and /var lead into /private."""
    above = project.path.parent
    (above / "temporary").mkdir()
    (above / "var").symlink_to(above, target_is_directory=True)
    monkeypatch.setattr(tempfile, "tempdir", str(above / "var/temporary"))
    base(project, deployment(TOO_SMALL), "app")
    base(project)
    project.write("broken/kustomization.yaml", "resources: [../base, bad.yaml]\n")
    project.write("broken/bad.yaml", "kind: ConfigMap\n")
    project.commit()
    unit, broken = project.findings(above / "var/project")
    assert (unit["location"]["path"], broken["location"]["path"]) == ("app/api.yaml", "broken/kustomization.yaml")
    assert "temporary" not in broken["message"]
