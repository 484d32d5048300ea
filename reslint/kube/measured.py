"""What a container was seen to use."""

from typing import NamedTuple


class Measured(NamedTuple):
    """The samples of one container, over all the pods of its workload."""

    cpu: tuple[int, ...] = ()  # millicores
    memory: tuple[int, ...] = ()  # bytes of working set
    # The share of CPU periods in which it was throttled, from 0 to 1.
    throttled: tuple[float, ...] = ()
