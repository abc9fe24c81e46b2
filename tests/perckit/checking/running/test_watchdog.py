"""Endless work is stopped, and nothing else ever is."""

import _thread
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from types import SimpleNamespace

import pytest

from perckit.checking.running import watchdog
from perckit.checking.running.watchdog import TookTooLong, within


def spin():
    while True:
        pass


def test_it_works_off_the_main_thread():
    stopped = []

    def run():
        with pytest.raises(TookTooLong):
            within(0.01, spin)
        stopped.append(True)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(60)
    assert stopped


def test_a_loop_that_sleeps_is_stopped():
    with pytest.raises(TookTooLong):
        within(0.01, lambda: [time.sleep(0.01) for _ in range(6000)])


def test_a_wait_for_what_never_comes_is_stopped():
    if not watchdog.WAKE or threading.current_thread() is not threading.main_thread():
        pytest.skip("needs signals")
    came = threading.Event()
    (rescue := threading.Timer(120, came.set)).start()
    with pytest.raises(TookTooLong):
        within(0.01, came.wait)
    rescue.cancel()
    rescue.join()
    assert not came.is_set()


def test_waiting_for_a_processor_costs_little_of_the_limit(monkeypatch):
    slept, has_waited, has_ended = [], threading.Event(), threading.Event()

    def sleep(seconds):
        slept.append(seconds)
        if sum(slept) > 4:
            has_waited.set()
            has_ended.wait(60)

    monkeypatch.setattr(watchdog, "time", SimpleNamespace(sleep=sleep, process_time=lambda: 0))
    try:
        assert within(1, lambda: has_waited.wait(60))
    finally:
        has_ended.set()


def test_many_cases_share_one_thread_which_is_not_taken_for_a_students(monkeypatch):
    monkeypatch.setattr(watchdog, "_watcher", cache(watchdog._watcher.__wrapped__))
    before = set(threading.enumerate())
    assert set(within(60, threading.enumerate)) <= before
    monkeypatch.setattr(_thread, "start_new_thread", None)
    assert within(60, int) == 0


def test_no_stop_arrives_after_the_work_has_ended(monkeypatch):
    def swallow_one():
        with suppress(TookTooLong):
            spin()

    monkeypatch.setattr(watchdog, "TICK", 1e-5)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for _ in range(100):
            with suppress(TookTooLong):
                within(0, swallow_one)
            time.sleep(1e-4)  # where a late one would land
    finally:
        sys.setswitchinterval(interval)
