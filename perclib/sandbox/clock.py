"""Times a request to a kernel, in such a way that a busy machine changes no mark."""

import time
from contextlib import suppress

import psutil

from perclib.sandbox.process_tree import TICK, ProcessTree

# Of the time that a kernel waits for a disk, or for its own threads and processes. What those
# compute is counted besides, but a process can end before it is seen.
SHARE_OF_WAITING = 0.1


class Clock:
    """Counts the time that a kernel and its processes compute, or all lie asleep."""

    def __init__(self, kernel: psutil.Process, tree: ProcessTree) -> None:
        self._kernel, self._tree = kernel, tree
        self._seconds = 0.0
        self._wall, self._cpu = time.monotonic(), self._computed()

    def is_due(self) -> bool:
        return time.monotonic() - self._wall >= TICK

    def read(self) -> float:
        wall, cpu = time.monotonic(), self._computed()
        # A longer gap means that the grader itself was kept waiting.
        passed = min(wall - self._wall, 2 * TICK)
        self._seconds += max(cpu - self._cpu, passed * self._share())
        self._wall, self._cpu = wall, cpu
        return self._seconds

    def at_reply(self) -> float:
        """The time in all. What has passed since the last reading is too short to look into."""
        return self._seconds + min(time.monotonic() - self._wall, TICK)

    def _computed(self) -> float:
        seconds = 0.0
        for process in {self._kernel, *self._tree.strays_seen}:
            with suppress(psutil.Error):
                times = process.cpu_times()
                seconds += times.user + times.system + times.children_user + times.children_system
        return seconds

    def _share(self) -> float:
        """How much of the time just past counts, even if nothing was computed in it."""
        if not psutil.LINUX:
            return 1  # elsewhere a sleeping process is reported as running
        if self._kernel.status() == psutil.STATUS_RUNNING:
            return 0
        states: set[str] = set()
        for process in (self._kernel, *self._tree.strays_seen):
            with suppress(psutil.Error):
                states.update(psutil.Process(thread.id).status() for thread in process.threads())
        is_waiting = psutil.STATUS_RUNNING in states or states == {psutil.STATUS_DISK_SLEEP}
        return SHARE_OF_WAITING if is_waiting else 1
