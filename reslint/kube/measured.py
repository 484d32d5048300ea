"""What a container was seen to use."""

import math
from typing import NamedTuple


class Measured(NamedTuple):
    """The samples of one container, over all the pods of its workload."""

    cpu: tuple[int, ...] = ()  # millicores
    memory: tuple[int, ...] = ()  # bytes of working set
    # The share of CPU periods in which it was throttled, from 0 to 1.
    throttled: tuple[float, ...] = ()
    # The metrics of which no pod has a second sample.
    thin: frozenset[str] = frozenset()
    # The metrics whose only "sample" is another tool's estimate, such as a VerticalPodAutoscaler's target.
    estimated: frozenset[str] = frozenset()
    # The metrics whose estimate is the least that its tool ever gives, so that it only means "at most".
    upper_bounds: frozenset[str] = frozenset()
    # A pod's status says so. The container then needed more memory than any sample shows.
    was_oom_killed: bool = False
    # The tool that made the estimates: "vpa" or "krr".
    estimator: str = "vpa"
    # It belongs to a Job whose runs mostly end after one or two samples.
    is_short_job: bool = False
    # Its CPU samples are means over a window that is longer than it ran.
    has_diluted_cpu: bool = False

    def cpu_at(self, percentile: float) -> int | None:
        """By nearest rank: the least sample that this percentage of the samples do not exceed."""
        rank = math.ceil(len(self.cpu) * percentile / 100)
        return sorted(self.cpu)[min(max(rank, 1), len(self.cpu)) - 1] if self.cpu else None

    @property
    def peak_memory(self) -> int | None:
        return max(self.memory, default=None)

    @property
    def mean_throttled(self) -> float | None:
        return math.fsum(self.throttled) / len(self.throttled) if self.throttled else None
