from tests.support import deployment, limit_range, needs

pytestmark = needs("kustomize")


def test_a_folded_finding_says_what_each_overlay_lacks(project):
    project.write("base/api.yaml", deployment(None))
    project.write("base/kustomization.yaml", "resources: [api.yaml]")
    for name, request in (("dev", "cpu: 1"), ("prod", "memory: 1Gi")):
        project.write(f"{name}/kustomization.yaml", "{resources: [../base], patches: [{path: patch.yaml}]}")
        project.write(f"{name}/patch.yaml", deployment(f"{{requests: {{{request}}}}}"))
    [finding] = project.findings()
    assert (finding["units"], finding["message"][:17]) == (["dev", "prod"], "no memory request")
    assert finding["related"][0]["message"].startswith("in prod: no CPU request")


def test_an_error_that_one_overlay_had_is_new_in_another(project):
    project.write("base/api.yaml", deployment())
    project.write("base/kustomization.yaml", "resources: [api.yaml]")
    for name, most in (("dev", "64Mi"), ("prod", "1Gi")):
        project.write(f"{name}/kustomization.yaml", "resources: [../base, limits.yaml]")
        project.write(f"{name}/limits.yaml", limit_range(f"max: {{memory: {most}}}"))
    project.run("check", "--write-baseline", "known.json")
    project.commit()
    assert project.found("--since", "HEAD") == project.found("--baseline", "known.json") == []
    project.write("prod/limits.yaml", limit_range("max: {memory: 64Mi}"))
    for flags in (("--since", "HEAD"), ("--baseline", "known.json")):
        assert [(one["rule"], one["units"]) for one in project.findings(*flags)] == [
            ("limit-range-violation", ["prod"])
        ]
