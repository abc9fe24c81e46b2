"""A kernel's processes and folder, watched from outside."""

import errno
import math
import os
import shutil
import signal
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from perclib.sandbox.limits import MB, Limits, Trouble

TICK = 0.1  # seconds between looks at a kernel that is at work
# A folder this small is measured after every request too, so that the right cell gets the blame.
FEW_FILES = 20
# What a file or folder is taken to cost at least, so that empty ones count too.
BLOCK = 4096


class ProcessTree:
    """A kernel, the copies that the grader has asked of it, and strays: all else that it starts."""

    listener: int | None = None

    def __init__(self, pid: int, folder: Path, limits: Limits, end: Callable[[], None]) -> None:
        self.limits = limits
        self.kernels = {pid}
        self._leader = psutil.Process(pid)
        self.folder = folder
        self._end = end
        self._killed: set[psutil.Process] = set()
        self.strays_seen: list[psutil.Process] = []  # at the last look
        self._looked_at = self._accepted_at = time.monotonic()
        self._accepted = _sizes(folder)  # as the last request within the limit left it
        self._most_bytes = sum(self._accepted.values()) + limits.folder_mb * MB
        self._at_rest = self._leader.memory_info()

    def strays(self) -> list[psutil.Process]:
        """Its other processes, less those that have been killed and take a while to go."""
        return [process for process in self._others() if process not in self._killed]

    def _others(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return list(self._leader.children(recursive=True))
        return []

    def excess(self, kernel: psutil.Process, *, has_replied: bool) -> Trouble | None:
        """The limit that the tree is past, if any."""
        room = self.limits.memory_mb * MB
        now = kernel.memory_info()
        grown = now.rss - self._at_rest.rss
        # A kernel that holds nearly all that it may would fail in whichever cell came next.
        if psutil.LINUX and now.data - self._at_rest.data > 0.95 * room:
            return Trouble.MEMORY
        if time.monotonic() - self._looked_at >= TICK:
            self._looked_at, self.strays_seen = time.monotonic(), self.strays()
            if len(self.strays_seen) > self.limits.processes:
                return Trouble.PROCESSES
            for stray in self.strays_seen:
                with suppress(psutil.Error):
                    grown += stray.memory_full_info().uss
        if len(self._accepted) <= FEW_FILES or time.monotonic() - self._accepted_at >= TICK:
            if sum((sizes := _sizes(self.folder)).values()) > self._most_bytes:
                return Trouble.FOLDER_SIZE
            if has_replied:
                self._accepted, self._accepted_at = sizes, time.monotonic()
        return Trouble.MEMORY if grown > room else None

    def clear_overflow(self) -> None:
        """Delete what a lost kernel wrote past the folder's limit, or its copies would pay too."""
        sizes = _sizes(self.folder)
        if sum(sizes.values()) <= self._most_bytes:
            return
        grown = {file for file, size in sizes.items() if size > self._accepted.get(file, 0)}
        # By descriptor, since a living copy could swap a folder for a link that leads outside.
        for parent, folders, files, descriptor in os.fwalk(str(self.folder), topdown=False):
            for name in (name for name in (*files, *folders) if (parent, name) in grown):
                for remove in (os.unlink, os.rmdir):
                    with suppress(OSError):
                        remove(name, dir_fd=descriptor)

    def admit(self) -> bool:
        """Answer a process that waits on `listener`. False if it would pass the limit."""
        return True

    def kill_strays(self) -> None:
        for stray in self.strays():
            self._killed.add(stray)
            with suppress(psutil.Error):
                stray.kill()

    def kill(self) -> None:
        self.kill_strays()
        with suppress(psutil.Error):
            self._leader.kill()

    def files(self) -> dict[str, bytes]:
        """The folder's files, within its limit. No link is followed, as it could lead outside."""
        found, room = {}, self._most_bytes
        for parent, _, names in os.walk(self.folder):
            for path in (Path(parent, name) for name in names):
                with suppress(OSError):
                    status = path.lstat()
                    if stat.S_ISREG(status.st_mode) and (room := room - status.st_size) >= 0:
                        found[path.relative_to(self.folder).as_posix()] = path.read_bytes()
        return found

    def close(self) -> None:
        self.kill()
        self._end()
        shutil.rmtree(self.folder, ignore_errors=True)


class ProcessGroup(ProcessTree):
    """A forked kernel's tree. Under seccomp nothing leaves it, and it grows only by consent."""

    def __init__(
        self, pid: int, folder: Path, limits: Limits, end: Callable[[], None], listener: int | None
    ) -> None:
        from seccompy.notify import Listener

        self.listener = listener
        self._requests = None if listener is None else Listener(listener)
        self._processes_ever = math.inf if listener is None else 1
        super().__init__(pid, folder, limits, end)

    def _others(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids() if self._processes_ever > len(self.kernels) else ():
            with suppress(OSError, psutil.Error):
                if pid not in self.kernels and os.getpgid(pid) == self._leader.pid:
                    found.append(psutil.Process(pid))
        return found

    def admit(self) -> bool:
        from seccompy import syscall_nr
        from seccompy.notify import RespFlag

        assert self._requests
        refusal = 0
        # The process that asked may have died since.
        with suppress(OSError):
            request = self._requests.recv()
            if request.nr == syscall_nr("kill"):
                is_its_own = request.args[0] in {stray.pid for stray in self.strays()}
                refusal = 0 if is_its_own else errno.EPERM
            else:
                refusal = 0 if len(self.strays()) < self.limits.processes else errno.EAGAIN
                self._processes_ever += 1
            if refusal:
                self._requests.respond(request.id, error=refusal)
            else:
                self._requests.respond(request.id, flags=RespFlag.CONTINUE)
        return refusal != errno.EAGAIN

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._leader.pid, signal.SIGKILL)

    def close(self) -> None:
        super().close()
        if self._requests:
            self._requests.close()


def _sizes(folder: Path) -> dict[tuple[str, str], int]:
    """By parent and name. Making a Path of each would take as long as all the rest."""
    sizes = {}
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            with suppress(OSError):
                sizes[parent, name] = max(os.lstat(f"{parent}/{name}").st_size, BLOCK)
    return sizes
