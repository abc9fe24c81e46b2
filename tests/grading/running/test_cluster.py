"""A real Dask scheduler and two worker processes, on loopback."""

import socket
import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import patch

import pytest

from perclib.errors import CourseError
from perclib.grading.running import cluster
from perclib.grading.running.pool import run_jobs
from tests.grading.running.course import CATALOGUE, LESSON, LIMITS, job, lost

distributed = pytest.importorskip("distributed")


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address, and its processes. None of them can import the tests' exercises."""
    with ExitStack() as stack:

        def start(*arguments):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *common]
            command += ["--scheduler-file", "scheduler.json"]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", "."]
        workers = [start("worker", *options) for _ in range(2)]
        file = str(tmp_path / "scheduler.json")
        with distributed.Client(scheduler_file=file, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, scheduler, workers


def test_marks_survive_a_killed_worker_and_a_lost_scheduler_is_reported(dask, runner):
    address, scheduler, workers = dask
    files = {"aid.py": b"def double(x): return x + x"}
    answers = ["from aid import double", "def double(x): return 3 * x", ""] * 4
    jobs = [job(id=str(n), double=code, files=files) for n, code in enumerate(answers)]

    remote = {}
    for outcome in run_jobs(jobs, [LESSON], CATALOGUE, scheduler=address, limits=LIMITS):
        remote[outcome.id] = outcome.tests
        if len(remote) == 3:
            workers[0].kill()
    local = [runner.run(each) for each in jobs]
    assert remote == {outcome.id: outcome.tests for outcome in local}
    assert [lost(outcome) for outcome in local[:2]] == [[], ["double"]]

    dropped = patch.object(distributed.Client, "nthreads", side_effect=ConnectionResetError)
    with dropped, pytest.raises(CourseError, match="stopped answering"):
        list(run_jobs(jobs, [LESSON], CATALOGUE, scheduler=address, limits=LIMITS))

    with pytest.raises(CourseError, match=r"(?i)grade again"):
        for _ in run_jobs(jobs, [LESSON], CATALOGUE, scheduler=address, limits=LIMITS):
            scheduler.kill()


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer_is_named(monkeypatch, listens):
    monkeypatch.setattr(cluster, "SECONDS_TO_ANSWER", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(CourseError, match=f"No Dask scheduler answers at {address}"):
            list(run_jobs([job()], [LESSON], CATALOGUE, scheduler=address))


def test_a_tls_scheduler_that_cannot_be_trusted_is_not_said_to_be_absent():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"tls://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(CourseError, match=r"No TLS connection .*(?i:ssl)"):
            list(run_jobs([job()], [LESSON], CATALOGUE, scheduler=address))
