"""What the user should hear about a run's inputs, though it is no finding on a manifest."""

from collections.abc import Iterator

from reslint.engine.analysis import Analysis
from reslint.kube.versions import NEWEST_KNOWN, OLDEST_KNOWN, version_text
from reslint.manifest.flaws import MisplacedField, Omission
from reslint.settings import Settings
from reslint.span import Span
from reslint.workspace.paths import folder_of, is_within


def broken_context(analysis: Analysis) -> Iterator[tuple[Span, str]]:
    """The config's `context` is never reported on, but a policy there that cannot be read takes no effect."""
    for manifest in (manifest for source in analysis.context for manifest in source.manifests):
        for flaw in manifest.flaws:
            if isinstance(flaw, MisplacedField):
                yield flaw.span, f"`{flaw.key}` is no field here"
            elif isinstance(flaw, Omission):
                yield flaw.span, flaw.problem
        for written in (written for block in manifest.blocks for written in block.quantities):
            if written.quantity is None:
                yield written.span, f"`{written.text}` is not a quantity"


def unknown_versions(settings: Settings) -> Iterator[str]:
    known = f"reslint knows Kubernetes {version_text(OLDEST_KNOWN)} to {version_text(NEWEST_KNOWN)}"
    for version in sorted({settings.version, *(settings.version_of(one.name) for one in settings.environments)}):
        if version > NEWEST_KNOWN:
            yield f"{known}, not {version_text(version)}, and judges it as {version_text(NEWEST_KNOWN)}"
        elif version < OLDEST_KNOWN:
            yield f"{known}, not {version_text(version)}, so some findings may not hold there"


def notices(analysis: Analysis) -> Iterator[str]:
    repository, settings = analysis.repository, analysis.settings
    yield from unknown_versions(settings)
    yield from analysis.measurements.caveats
    for span, cause in broken_context(analysis):
        yield f"{repository.shown(span.path)}:{span.line}: this part of the context was left out: {cause}"
    for entry, error in analysis.tracing.faults.items():
        failure = f"a fault in reslint while it traced the render of {repository.shown(entry)} ({error!r})"
        yield f"{failure}: the places of its findings are approximate; RESLINT_DEBUG=1 shows where"
    # A folder that is named gets a finding. Any other could still hold a policy for the named files.
    if unseen := [path for path in repository.gaps if not repository.is_named(path)] if repository.is_git else []:
        others = f" and {len(unseen) - 1:,} more" if unseen[1:] else ""
        yield f"no policy in {repository.shown(unseen[0])}{others} was applied: {repository.gaps[unseen[0]].cause}"
    yield from analysis.unit_filter.unknown_units(analysis.units)
    # Outside git, only the files around the named ones are known.
    for environment in settings.environments if repository.is_git or "." in repository.named_folders else ():
        for pattern in environment.paths:
            if pattern[0] != "!" and not any(repository.matches((pattern,), path) for path in repository.manifests):
                yield f"the pattern `{pattern}` of environment {environment.name} matches no file"
    if settings.values or settings.set:
        charts = analysis.charts_with_chosen_values
        if not charts:
            yield "--values and --set are for Helm charts, and none was found"
        for environment in settings.environments:
            for chart in charts & {repository.relative(release.chart) for release in environment.charts}:
                shown = repository.shown(chart)
                yield f"with --values or --set, {shown} is not a part of environment {environment.name}"


def unused_configs(analysis: Analysis, names: tuple[str, ...]) -> Iterator[str]:
    """One config holds for a whole run, so one that lies among the named files may be passed over."""
    repository = analysis.repository
    for path in (path for path in repository.manifests if path.endswith(names) and repository.is_file(path)):
        folder = folder_of(path)
        is_in_play = repository.is_named(path) or any(is_within(named, folder) for named in repository.named_files)
        used = analysis.settings.config_folder
        if is_in_play and (used is None or not is_within(repository.relative(used), folder)):
            yield f"{repository.shown(path)} is not used, since the run covers more than its folder; --config names it"
