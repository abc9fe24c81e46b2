"""The warm parent of forked kernels. It runs nobody's work, and ends them all when it ends.

Its standard input is a socket to the grader. It ends when that is shut, as by the grader's death.
"""

import gc
import os
import resource
import shutil
import signal
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from perclib.sandbox.kernel.confine import Confinement, libc
from perclib.sandbox.kernel.memory import gather_into_huge_pages
from perclib.sandbox.kernel.parallelism import allow_parallel_code
from perclib.sandbox.kernel.serve import serve
from perclib.sandbox.kernel.warm import new_kernel, warm_up
from perclib.sandbox.kernel.wire import Message, Wire

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def main() -> None:
    grader = Wire(socket.socket(fileno=os.dup(0)))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    workplace = Path.cwd()
    groups: set[int] = set()
    try:
        _serve_forks(grader, workplace, groups)
    except Exception as error:
        grader.send({"error": repr(error)})
    finally:
        _end_all(groups)
        shutil.rmtree(workplace, ignore_errors=True)
        os._exit(0)


def _serve_forks(grader: Wire, workplace: Path, groups: set[int]) -> None:
    requests = grader.trusted()
    setup, _ = next(requests)
    confinement = Confinement([workplace, *map(Path, setup["private"])])
    if "landlock" not in confinement.failures:
        allow_parallel_code()
    # Collecting while libraries load is wasted, and in a kernel it would copy their pages.
    gc.disable()
    kernel = new_kernel()
    warm_up(kernel, setup["modules"])
    gc.freeze()
    gc.enable()
    gather_into_huge_pages()
    # Adopt and reap what kernels leave behind.
    libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, _reap)
    # From now on there are kernels to clear up after.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    grader.send({"failures": confinement.failures})

    for request, descriptors in requests:
        if "folder" not in request:
            # Without "end", the grader only wants a sign of life.
            if request.get("end") in groups:
                _end(request["end"])
                groups.remove(request["end"])
            grader.send({})
        elif pid := os.fork():
            groups.add(pid)
            os.close(descriptors[0])
            grader.send({"pid": pid})
        else:
            grader.socket.close()
            _become_kernel(kernel, confinement, descriptors[0], request)


def _become_kernel(
    kernel: Any, confinement: Confinement, descriptor: int, request: Message
) -> NoReturn:
    try:
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        wire = Wire(socket.socket(fileno=descriptor))
        _limit_sizes(request["memory"], request["file_size"])
        listener = confinement.enter(request["folder"], request["user"])
        # A change of user would undo this.
        libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        wire.send({}, [listener.fileno()] if listener else [])
        if listener:
            listener.close()
        serve(kernel, wire, request["folder"])
    finally:
        os._exit(1)


def _limit_sizes(memory: int, file_size: int) -> None:
    for kind, most in (
        (resource.RLIMIT_DATA, psutil.Process().memory_info().data + memory),
        (resource.RLIMIT_FSIZE, file_size),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(kind, (most, most))


def _reap(*_: object) -> None:
    """Reap ended kernels. Ignoring the signal would too, but hide their CPU time from `time`."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _end(group: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def _end_all(groups: set[int]) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for group in groups:
        _end(group)
    # A kernel that has only just been forked has no group yet.
    with suppress(ChildProcessError, psutil.Error):
        while children := psutil.Process().children():
            for child in children:
                child.kill()
            os.wait()
