"""A real Dask scheduler and two workers on loopback, started as docs/cluster.md says."""

import os
import shlex
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from unittest.mock import patch

import psutil
import pytest

from perclib.errors import CourseError
from perclib.grading.running import cluster
from perclib.grading.running.pool import run_jobs
from perclib.sandbox import launch
from tests.grading.running.course import CATALOGUE, LESSON, LIMITS, job, lost
from tests.tiny import code_blocks

distributed = pytest.importorskip("distributed")
config = pytest.importorskip("dask.config")

CERTIFICATE, EXPORTS, COMMANDS = code_blocks("docs/cluster.md", "sh")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, its processes, and the settings that the grader's terminal has."""
    home = tmp_path_factory.mktemp("home")
    script, at_home = f"{CERTIFICATE}\n{EXPORTS}\nenv", os.environ | {"HOME": str(home)}
    lines = subprocess.check_output(["bash", "-ec", script], env=at_home, text=True).split("\n")
    exported = dict(line.split("=", 1) for line in lines if line.startswith("DASK_"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = f"127.0.0.1:{free.getsockname()[1]}"
    scheduler, worker, grade = map(
        shlex.split, COMMANDS.replace("10.0.0.5:8786", place).split("\n")
    )
    worker += ["--nthreads", "1", "--no-nanny", "--host", "127.0.0.1"]
    settings = config.merge(config.config, config.collect_env(exported))
    with ExitStack() as stack:

        def start(command):
            options = {"cwd": home, "env": os.environ | exported, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", *command], **options)
            )
            stack.callback(process.kill)
            return process

        processes = [start(command) for command in (scheduler, worker, worker)]
        with config.set(settings), distributed.Client(grade[-1], timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield grade[-1], processes, settings


def test_the_recipe_serves_no_page_and_admits_no_stranger(dask):
    address, processes, _ = dask
    with pytest.raises(CourseError, match=r"No TLS connection"):
        list(run_jobs([job()], [LESSON], CATALOGUE, scheduler=address))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for process in processes[:2]:
        ports = [c.laddr for c in psutil.Process(process.pid).net_connections() if not c.raddr]
        assert {port.ip for port in ports} == {"127.0.0.1"}
        for port in ports:
            for page in ("status", "health", "metrics", "json/identity.json"):
                with pytest.raises(OSError):
                    direct.open(f"http://127.0.0.1:{port.port}/{page}", timeout=30)


@pytest.fixture
def from_a_mac(dask, runner, monkeypatch):
    monkeypatch.setattr(launch, "can_fork", lambda: False)
    with config.set(dask[2]):
        yield


def test_a_scheduler_that_falls_silent_is_not_waited_for(dask, from_a_mac, monkeypatch):
    address, (process, *_), _ = dask
    scheduler = psutil.Process(process.pid)

    def jobs():
        yield job()  # drawn before the connection is made
        monkeypatch.setattr(cluster, "SECONDS_SILENT", 0.2)
        monkeypatch.setattr(cluster, "SECONDS_TO_ANSWER", 0.2)
        scheduler.suspend()

    try:
        with pytest.raises(CourseError, match="stopped answering"):
            list(run_jobs(jobs(), [LESSON], CATALOGUE, scheduler=address, limits=LIMITS))
    finally:
        scheduler.resume()


def test_marks_survive_a_killed_worker_and_a_lost_scheduler_is_reported(dask, runner, from_a_mac):
    address, (scheduler, *workers), _ = dask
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
