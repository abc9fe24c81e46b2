"""Run jobs on Dask distributed. All that a worker needs travels with the tasks."""

import asyncio
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.grading.job import Job, Outcome
from perclib.grading.running.plan import Plan, libraries
from perclib.grading.running.runner import run_job, warn_once
from perclib.grading.running.scoring import failure
from perclib.sandbox.launch import Launcher
from perclib.sandbox.limits import Limits
from perclib.terminal import warn

SECONDS_TO_ANSWER = 5
SECONDS_BETWEEN_LOOKS = 2
# Every call has this deadline: Dask's client can wait for ever on a scheduler that has gone.
SECONDS_SILENT = 60
# After this long without a job, a worker takes it that the grader has gone.
SECONDS_IDLE = 60


@dataclass(frozen=True)
class _Run:
    id: str
    plan: Plan
    modules: list[str]
    private: list[Path]
    limits: Limits


def run_on_cluster(
    jobs: Iterator[Job],
    sources: Sequence[NotebookNode],
    catalogue: Catalogue,
    address: str,
    at_once: int | None,
    private: Sequence[Path],
    limits: Limits,
    keys: Path | None,
) -> Iterator[Outcome]:
    plan = Plan.of(sources, catalogue, keys)
    run = _Run(uuid.uuid4().hex, plan, libraries(sources), list(private), limits)
    client = _connect(address)
    try:
        yield from _outcomes(client, address, jobs, run, at_once)
    except CourseError:
        raise
    except Exception as error:
        if client.status == "running":
            raise
        raise _lost(address) from error
    finally:
        with suppress(Exception):
            if client.status == "running":
                release = _task(_release, run.id)
                client.run(*release, on_error="ignore", callback_timeout=SECONDS_TO_ANSWER)
        with suppress(Exception):
            client.close(SECONDS_TO_ANSWER)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise CourseError(
            "--scheduler needs Dask: pip install '.[dask]' in perclib's folder"
        ) from error
    try:
        # A Client would wait for ever on a port that accepts and then says nothing.
        asyncio.run(asyncio.wait_for(_greet(address), SECONDS_TO_ANSWER))
        return Client(address, timeout=SECONDS_TO_ANSWER, set_as_default=False)
    except Exception as error:
        cause = error.__cause__ or error
        why = str(cause) or "it timed out"
        if address.startswith("tls://") and not isinstance(cause, ConnectionRefusedError):
            raise CourseError(
                f"No TLS connection could be made to {address}: {why}. "
                "Export the variables of docs/cluster.md in this terminal too."
            ) from error
        raise CourseError(
            f"No Dask scheduler answers at {address} ({why}). If it uses TLS, its address begins "
            "with tls://. Otherwise start one as docs/cluster.md says, or leave out --scheduler "
            "to grade here."
        ) from error


async def _greet(address: str) -> None:
    from distributed import Security
    from distributed.comm.core import connect

    comm = await connect(address, **Security().get_connection_args("client"))
    await comm.close()


def _outcomes(
    client: Any, address: str, jobs: Iterator[Job], run: _Run, at_once: int | None
) -> Iterator[Outcome]:
    from distributed import KilledWorker

    if not _threads(client, address):
        warn("The scheduler has no workers yet. Waiting for one; `dask worker ADDRESS` starts it.")
    running: dict[Any, Job] = {}
    news = threading.Event()
    while True:
        room = at_once or 2 * max(_threads(client, address), 1)
        for job in islice(jobs, max(room - len(running), 0)):
            future = client.submit(*_task(_run_on_worker, job, run), pure=False)
            future.add_done_callback(lambda _: news.set())
            running[future] = job
        if not running:
            return
        news.wait(SECONDS_BETWEEN_LOOKS)
        news.clear()
        for future in [future for future in running if future.done()]:
            try:
                outcome, gaps = future.result(SECONDS_SILENT)
            except KilledWorker:
                outcome, gaps = failure(running[future], "each worker that tried it died."), []
            except CourseError as error:
                raise CourseError(f"On a worker: {error}") from error
            except Exception as error:
                if isinstance(error, TimeoutError) and future.status != "error":
                    continue  # its worker died with the result, and another is running it again
                raise CourseError(
                    f"The cluster could not grade: {error!r}. Check that the scheduler is up, and "
                    "that its workers have this version of perclib. Then grade again."
                ) from error
            del running[future]
            for gap in gaps:
                warn_once(f"On a worker: {gap}")
            yield outcome


def _threads(client: Any, address: str) -> int:
    """This can fail before the client has noticed that its scheduler is gone."""
    try:
        return sum(client.nthreads(callback_timeout=SECONDS_SILENT).values())
    except OSError as error:
        raise _lost(address) from error


def _lost(address: str) -> CourseError:
    return CourseError(
        f"The Dask scheduler at {address} stopped answering. Grade again to do the rest."
    )


def _task(function: Any, *arguments: Any) -> tuple[Callable[[bytes], Any], bytes]:
    """A call as bytes, so that the scheduler neither searches it for tasks nor imports perclib."""
    return lambda pickled: pickle.loads(pickled)(), pickle.dumps(partial(function, *arguments))


def _run_on_worker(job: Job, run: _Run) -> tuple[Outcome, list[str]]:
    """Each job brings the whole run: fetching it from a dead worker would take half a minute."""
    with _launcher_for(run) as launcher:
        gaps = launcher.ready()
        return run_job(job, run.plan, launcher), gaps


@dataclass
class _Lease:
    launcher: Launcher
    users: int = 0
    timer: threading.Timer | None = None


_leases: dict[str, _Lease] = {}
_leasing = threading.RLock()


@contextmanager
def _launcher_for(run: _Run) -> Iterator[Launcher]:
    """One forkserver for each worker and run."""
    with _leasing:
        if run.id not in _leases:
            _leases[run.id] = _Lease(Launcher(run.modules, run.private, run.limits))
        lease = _leases[run.id]
        lease.users += 1
    try:
        yield lease.launcher
    finally:
        with _leasing:
            lease.users -= 1
            if lease.timer:
                lease.timer.cancel()
            lease.timer = threading.Timer(SECONDS_IDLE, _release_if_idle, [run.id])
            lease.timer.daemon = True
            lease.timer.start()


def _release_if_idle(run_id: str) -> None:
    with _leasing:
        if run_id in _leases and not _leases[run_id].users:
            _release(run_id)


def _release(run_id: str) -> None:
    with _leasing:
        if lease := _leases.pop(run_id, None):
            lease.launcher.close()
