"""Starts kernels: on Linux forked and confined, and elsewhere, for trusted code, from cold."""

import errno
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from perclib.errors import CourseError
from perclib.sandbox.gaps import gaps
from perclib.sandbox.kernel.wire import Message, Wire
from perclib.sandbox.kernel_client import Kernel
from perclib.sandbox.limits import MB, Limits
from perclib.sandbox.process_tree import ProcessGroup, ProcessTree

SECONDS_TO_START = 600
SECONDS_TO_END = 60

# All that a kernel inherits of the instructor's environment.
INHERITED = """
    PATH HOME LANG LC_ALL LC_CTYPE TZ LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONHOME PYTHONPATH
    PYTHONUSERBASE MPLCONFIGDIR XDG_CACHE_HOME SYSTEMROOT USERPROFILE APPDATA COMSPEC PATHEXT
"""
ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
SETTINGS = {
    **{f"{library}_NUM_THREADS": "1" for library in ONE_THREAD},
    "CUDA_VISIBLE_DEVICES": "",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
    "PIP_DRY_RUN": "1",
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",
}


def can_fork() -> bool:
    """Only on Linux: elsewhere, system libraries do not survive a fork."""
    return sys.platform == "linux"


class Launcher:
    """Starts kernels with `modules` loaded and `private` out of reach, for any thread."""

    def __init__(self, modules: Sequence[str], private: Sequence[Path], limits: Limits) -> None:
        self.limits = limits
        self.forks = can_fork()
        self.revivals = 0
        self.deadline = time.monotonic() + limits.wall_seconds
        self._modules = list(modules)
        self._private = [str(path.resolve()) for path in private]
        self._environment = _environment()
        self._lock = threading.RLock()
        self._closed = False
        self._cold: set[ProcessTree] = set()
        self._forkserver: subprocess.Popen[bytes] | None = None
        self._failures: dict[str, int] | None  # for `gaps`, once they are known
        self._open()

    def ready(self) -> list[str]:
        """Wait for the forkserver, and say what confinement lacks here."""
        with self._lock:
            if self._failures is None:
                self._failures = self._warmed_up()
            return gaps(self._failures, refuse=self.limits.sandbox.require_confinement)

    def revive(self) -> None:
        """Replace the forkserver if it has died."""
        with self._lock:
            if self._closed or not self.forks:
                return
            self.ready()
            with suppress(OSError, StopIteration):
                self._ask({})
                return
            if not self._closed:
                self.revivals += 1
                self._shut()
                self._open()
                self.ready()

    def start(self, files: Mapping[str, bytes]) -> Kernel:
        """A new kernel, in a new folder that holds `files`."""
        with self._lock:
            if self._closed:
                raise RuntimeError("grading has been stopped")
            self.ready()
            self._workplace.mkdir(exist_ok=True)
            self._workplace.chmod(0o711 if self.limits.sandbox.user else 0o700)
            folder = Path(tempfile.mkdtemp(dir=self._workplace))
        for name, content in files.items():
            path = (folder / name).resolve()
            if path.is_relative_to(folder):
                # Two names can clash, or one be too long. The rest of the work still counts.
                with suppress(OSError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)
        return self._fork(folder) if self.forks else self._start_cold(folder)

    def close(self) -> None:
        """Ends every kernel, also those that other threads are waiting for."""
        self._closed = True
        for tree in list(self._cold):
            tree.kill()
        self._shut()

    def _open(self) -> None:
        self._workplace = Path(tempfile.mkdtemp(prefix="perclib-")).resolve()
        self._failures = None if self.forks else {"linux": errno.ENOSYS}
        if self.forks:
            ours, theirs = socket.socketpair()
            ours.settimeout(SECONDS_TO_START)
            with theirs:
                self._forkserver = self._python("forkserver", stdin=theirs)
            self._wire = Wire(ours)
            self._replies = self._wire.trusted()
            self._wire.send({"modules": self._modules, "private": self._private})

    def _warmed_up(self) -> dict[str, int]:
        """The layers of confinement that failed. If the forkserver did, nothing may run."""
        reply: Message = {}
        with suppress(OSError, StopIteration):
            reply, _ = next(self._replies)
        if "failures" not in reply:
            cause = reply.get("error", "it was killed or crashed, perhaps for lack of memory")
            raise CourseError(f"The process that starts kernels could not warm up: {cause}.")
        if self.limits.sandbox.user and not self.limits.sandbox.require_confinement:
            reply["failures"].pop("landlock", None)  # files' own permissions take its place
        return dict(reply["failures"])

    def _shut(self) -> None:
        if self._forkserver:
            with suppress(OSError):
                self._wire.socket.shutdown(socket.SHUT_RDWR)
            self._forkserver.terminate()  # in case it is still warming up
            with suppress(subprocess.TimeoutExpired):
                self._forkserver.wait(SECONDS_TO_END)
            self._forkserver.kill()
            self._wire.socket.close()
        shutil.rmtree(self._workplace, ignore_errors=True)

    def _ask(self, request: Message, descriptors: Sequence[int] = ()) -> Message:
        with self._lock:
            self._wire.send(request, descriptors)
            return next(self._replies)[0]

    def _fork(self, folder: Path) -> Kernel:
        ours, theirs = socket.socketpair()
        with theirs:
            sizes = {"memory": self.limits.memory_mb * MB, "file_size": self.limits.file_mb * MB}
            request = {"folder": str(folder), "user": self.limits.sandbox.user, **sizes}
            pid = self._ask(request, [theirs.fileno()])["pid"]
        ours.settimeout(SECONDS_TO_START)
        _, descriptors = next(Wire(ours).trusted())
        listener = descriptors[0] if descriptors else None

        def end() -> None:
            with suppress(OSError, StopIteration):
                self._ask({"end": pid})

        return Kernel(ours, pid, ProcessGroup(pid, folder, self.limits, end, listener))

    def _start_cold(self, folder: Path) -> Kernel:
        # A loopback socket is the one channel that every system can wait on.
        token = secrets.token_hex()
        with socket.create_server(("127.0.0.1", 0)) as server:
            process = self._python("cold_start", stdin=subprocess.PIPE)
            assert process.stdin
            setup = {"modules": self._modules, "folder": str(folder), "token": token}
            process.stdin.write(json.dumps(setup | {"port": server.getsockname()[1]}).encode())
            process.stdin.write(b"\n")
            process.stdin.flush()
            server.settimeout(SECONDS_TO_START)
            ours, _ = server.accept()
        ours.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        hello, _ = next(Wire(ours).trusted())
        if hello["token"] != token:
            raise RuntimeError("another program answered in place of the kernel")

        def end() -> None:
            process.kill()
            process.communicate()
            self._cold.discard(tree)

        tree = ProcessTree(hello["pid"], folder, self.limits, end)
        self._cold.add(tree)
        return Kernel(ours, hello["pid"], tree)

    def _python(self, module: str, stdin: Any) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-Pc", f"from perclib.sandbox.kernel.{module} import main; main()"],
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=self._workplace,
            env=self._environment | {"IPYTHONDIR": str(self._workplace)},
            # Ctrl-C, or the killing of the grader's group, must leave it time to clear up.
            start_new_session=True,
        )


def _environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    return inherited | SETTINGS | {"PATH": path}
