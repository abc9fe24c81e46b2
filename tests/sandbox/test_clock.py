"""What a kernel is charged for. Its time by the wall clock is made up here."""

import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import psutil
import pytest

from perclib.sandbox import clock
from tests.grading.running.course import confined
from tests.sandbox.waiting import eventually

pytestmark = confined

ASLEEP = "print(flush=True); input()"
SPIN = "import os\nprint(os.getpid(), flush=True)\nwhile True: pass"
WAITS_FOR_A_CHILD = f"import subprocess, sys; subprocess.run([sys.executable, '-Sc', {SPIN!r}])"
WAITS_FOR_A_THREAD = (
    "import hashlib, threading\n"
    "threading.Thread(target=hashlib.pbkdf2_hmac, args=['sha1', b'', b'', 10**9]).start()\n"
    f"{ASLEEP}"
)


@contextmanager
def kernel_that_runs(code):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-Sc", code], start_new_session=True, **pipes) as child:
        try:
            child.stdout.readline()
            kernel = psutil.Process(child.pid)
            yield kernel, SimpleNamespace(strays_seen=kernel.children())
        finally:
            os.killpg(child.pid, 9)


@pytest.fixture(autouse=True)
def a_tick_at_each_reading(monkeypatch):
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=count(step=0.1).__next__))


@pytest.mark.parametrize(
    ("code", "share"), [(ASLEEP, 1), (SPIN, 0), (WAITS_FOR_A_CHILD, 0.1), (WAITS_FOR_A_THREAD, 0.1)]
)
def test_sleep_counts_and_waiting_for_a_core_hardly_does(monkeypatch, code, share):
    monkeypatch.setattr(clock.Clock, "_computed", lambda _: 0)  # as if no core were ever free
    with kernel_that_runs(code) as (kernel, tree):
        eventually(lambda: clock.Clock(kernel, tree).read() == pytest.approx(0.1 * share))


def test_what_its_processes_compute_counts(monkeypatch):
    monkeypatch.setattr(clock.Clock, "_share", lambda _: 0)
    with kernel_that_runs(WAITS_FOR_A_CHILD) as (kernel, tree):
        started = clock.Clock(kernel, tree)
        eventually(lambda: started.read() > 0.1)
