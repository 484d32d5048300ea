"""Which environments of the config a render is part of, and so which version of Kubernetes it is made for."""

from collections.abc import Iterable

from reslint.render.spec import Spec
from reslint.settings import EnvironmentConfig, KubernetesVersion, Settings
from reslint.workspace.paths import folder_of, folders_above
from reslint.workspace.repository import Repository


def takes(repository: Repository, environment: EnvironmentConfig, spec: Spec, plain_files: Iterable[str] = ()) -> bool:
    """`plain_files` are those that the render applies as they are."""
    if spec.environment and (spec.environment == environment.name or spec.declared_at is None):
        return spec.environment == environment.name
    # Of a render that an object asks for, the config may name the object's file, or what the object deploys.
    files = (spec.entry, spec.family, *plain_files) if spec.declared_at else (spec.entry,)
    if any(repository.absolute(folder_of(path)) in environment.overlays for path in files):
        return True
    return spec.joins_by_path and any(repository.matches(environment.paths, path) for path in files)


def version_for(repository: Repository, settings: Settings, spec: Spec) -> KubernetesVersion:
    return spec.version or _versions(repository, settings, spec)[0]


def for_each_version(repository: Repository, settings: Settings, spec: Spec) -> list[Spec]:
    """A chart may ask for the version, so a release is rendered once for each among the environments that take it."""
    versions = _versions(repository, settings, spec)
    return [spec._replace(version=version) for version in versions] if len(versions) > 1 else [spec]


def _versions(repository: Repository, settings: Settings, spec: Spec) -> list[KubernetesVersion]:
    """Of the environments that take it. If it names one of them, then it is part of that one alone."""
    if not any(environment.kubernetes_version for environment in settings.environments):
        return [settings.version]
    names = [environment.name for environment in settings.environments if takes(repository, environment, spec)]
    # Where several installations of Argo CD have one name for their clusters, each is named after its folder too.
    homes = (f"{spec.environment} ({path})" for path in (spec.entry, *folders_above(spec.entry)))
    configured = {environment.name for environment in settings.environments}
    if installation := next((name for name in homes if name in configured), None):
        return [settings.version_of(installation)]
    if spec.environment in names or not names:
        return [settings.version_of(spec.environment)]
    return list(dict.fromkeys(map(settings.version_of, names)))
