"""Run many jobs at once, holding only a few of them in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from pathlib import Path

from nbformat import NotebookNode

from perclib.exercises.catalogue import Catalogue
from perclib.grading.job import Job, Outcome
from perclib.grading.running.runner import Runner
from perclib.sandbox.limits import Limits


def run_jobs(
    jobs: Iterable[Job],
    sources: Sequence[NotebookNode],
    catalogue: Catalogue,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    private: Sequence[Path] = (),
    limits: Limits | None = None,
    keys: Path | None = None,
) -> Iterator[Outcome]:
    """An outcome for each job, in the order in which they finish.

    `workers` is the number of notebooks at once: by default one a core, or with the address of a
    Dask `scheduler`, one for each of its workers' threads. For the rest, see `Runner`.
    """
    jobs = iter(jobs)
    first = next(jobs, None)
    if first is None:
        return
    jobs = chain([first], jobs)
    if scheduler:
        from perclib.grading.running.cluster import run_on_cluster

        yield from run_on_cluster(
            jobs, sources, catalogue, scheduler, workers, private, limits or Limits(), keys
        )
        return

    workers = workers or _cores()
    # The threads only wait on kernels. The runner closes first, which frees them on Ctrl-C.
    with (
        ThreadPoolExecutor(workers) as threads,
        Runner(sources, catalogue, private=private, limits=limits, keys=keys) as runner,
    ):
        running: set[Future[Outcome]] = set()
        while running := running | {
            threads.submit(runner.run, job) for job in islice(jobs, 2 * workers - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
