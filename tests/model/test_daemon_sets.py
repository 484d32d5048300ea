from reslint.engine.analysis import analyse
from reslint.settings import EnvironmentConfig, Settings
from reslint.workspace.repository import Repository
from tests.node_support import asking, daemon_set, node
from tests.support import deployment, documents, needs

SETTINGS = Settings(nodes=(node("cpu=4,memory=8Gi"),))


def beside(name="api", settings=SETTINGS):
    """For each workload of this name, the CPU requests of its DaemonSets."""
    named = (
        admitted for admitted in analyse(Repository(["."], settings), settings).workloads if admitted.meta.name == name
    )
    return [sorted(other.requests["cpu"].milli for other in admitted.daemon_sets) for admitted in named]


def test_copies_count_once(project):
    project.write("apps/api.yaml", deployment())
    for folder in "ab":
        project.write(f"{folder}/logs.yaml", daemon_set("logs", asking("10m")))
    assert beside() == [[10]]
    assert beside("logs") == [[], []]


def test_of_alternatives_the_nearest_counts_or_else_none(project):
    project.write("a/all.yaml", documents(deployment(), daemon_set("logs", asking("10m"))))
    project.write("a/logs.yaml", daemon_set("logs", asking("20m")))
    project.write("b/api.yaml", deployment())
    project.write("b/logs.yaml", daemon_set("logs", asking("30m"), namespace="logging"))
    project.write("c/api.yaml", deployment())
    assert beside() == [[10], [30], []]


def test_namesakes_in_two_namespaces_both_run(project):
    project.write("api.yaml", deployment())
    for namespace in "ab":
        project.write(f"{namespace}/logs.yaml", daemon_set("logs", asking("10m"), namespace=namespace))
    assert beside() == [[10, 10]]


def test_a_refused_daemon_set_takes_nothing(project):
    project.write("a.yaml", documents(deployment(), daemon_set("logs", "{requests: {cpu: 2}, limits: {cpu: 1}}")))
    assert beside() == [[]]


def test_an_environment_has_only_its_own(project):
    project.write("prod/api.yaml", deployment())
    project.write("prod/logs.yaml", daemon_set("logs", asking("10m")))
    project.write("samples/agent.yaml", daemon_set("agent", asking("20m")))
    settings = SETTINGS._replace(environments=(EnvironmentConfig("prod", ("prod",)),), config_folder=str(project.path))
    assert beside(settings=settings) == [[10]]


@needs("kustomize")
def test_a_rendered_daemon_set_stays_in_its_unit(project):
    project.write("apps/api.yaml", deployment())
    project.write("infra/all.yaml", documents(deployment(), daemon_set("logs", asking("10m"))))
    project.write("infra/kustomization.yaml", "resources: [all.yaml]\n")
    assert sorted(beside()) == [[], [10]]
