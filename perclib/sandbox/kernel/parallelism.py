"""Lets code that works in parallel do without what confinement refuses.

/dev/shm is shared by every process of the machine, and a forked kernel may not read its own entry
in /proc. Libraries turn to both in order to work in parallel.
"""

import ctypes
import mmap
import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from copy import copy
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from perclib.sandbox.kernel.confine import libc

# A pool starts a process for each core, which on a large machine would pass the limit on them.
MOST_CORES = 4
SEMAPHORE_BYTES = 64


def allow_parallel_code() -> None:
    """Adapt multiprocessing and the libraries to confinement. Call it before importing them."""
    cores = min(os.cpu_count() or 1, MOST_CORES)
    os.cpu_count = lambda: cores
    if hasattr(os, "process_cpu_count"):
        os.process_cpu_count = os.cpu_count
    multiprocessing.set_start_method("fork")
    _use_unnamed_semaphores(import_module("_multiprocessing"))
    sys.meta_path.insert(0, _OnImport())


def _use_unnamed_semaphores(module: Any) -> None:
    """Put multiprocessing's locks in memory that is shared with forked processes alone."""
    named = module.SemLock

    class SemLock:
        SEM_VALUE_MAX = named.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            memory = ctypes.c_char.from_buffer(mmap.mmap(-1, SEMAPHORE_BYTES))
            libc.sem_init(ctypes.byref(memory), True, value)
            semaphore = Owner._rebuild(ctypes.addressof(memory), kind, maxvalue, None)
            semaphore.memory = memory
            return semaphore

    class Owner(named):  # type: ignore[misc, valid-type]
        """Unlike its base, it can hold on to its memory."""

    module.SemLock = SemLock


def _share_through_files(heap: Any) -> None:
    heap.Arena._dir_candidates = []


def _leave_threads_alone(threadpoolctl: Any) -> None:
    """It looks in /proc for libraries to hold to fewer threads. Each has only one."""
    threadpoolctl.ThreadpoolController._load_libraries = lambda _: None


def _run_jobs_in_turn(joblib: Any) -> None:
    for backend in (joblib.LokyBackend, joblib.MultiprocessingBackend):
        backend.effective_n_jobs = lambda *_: 1


def _load_batches_in_turn(torch: Any) -> None:
    iterate = torch.DataLoader.__iter__

    def __iter__(loader: Any) -> Any:
        if loader.num_workers:
            loader = copy(loader)
            vars(loader).update(num_workers=0, timeout=0)
        return iterate(loader)

    torch.DataLoader.__iter__ = __iter__


CHANGES: dict[str, Callable[[Any], None]] = {
    "multiprocessing.heap": _share_through_files,
    "threadpoolctl": _leave_threads_alone,
    "joblib._parallel_backends": _run_jobs_in_turn,
    "torch.utils.data.dataloader": _load_batches_in_turn,
}


class _OnImport:
    """Makes `CHANGES` as a library is imported, since a student may import any."""

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in CHANGES else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                execute(module)
                CHANGES[name](module)

            spec.loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec
