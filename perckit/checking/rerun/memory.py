"""Keeps an edit to a cell from filling the machine's memory, as broadcasting large data can."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from perckit.checking.rerun.other_data import rows_in

SPARE_BYTES = 300 * 2**20
MOST_ROWS_UNCAPPED = 3000  # whose square, in floats, fits several times in SPARE_BYTES
CAN_CAP = sys.platform == "linux"


def has_large_data(variables: Mapping[str, object]) -> bool:
    return any((rows_in(value) or 0) > MOST_ROWS_UNCAPPED for value in variables.values())


@contextmanager
def memory_cap() -> Iterator[None]:
    """Inside, a vast allocation raises MemoryError. The grader's kernels have a cap already."""
    with ExitStack() as restore:
        with suppress(ImportError, OSError, ValueError):
            import resource

            pages = int(Path("/proc/self/statm").read_text().split()[5])
            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            cap = pages * resource.getpagesize() + SPARE_BYTES
            if soft == resource.RLIM_INFINITY or soft > cap:
                resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))
                restore.callback(resource.setrlimit, resource.RLIMIT_DATA, (soft, hard))
        yield
