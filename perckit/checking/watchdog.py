"""Stop an endless loop, on every operating system and in any thread."""

import ctypes
import math
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

Result = TypeVar("Result")

TICK = 0.02


class TookTooLong(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Return `work()`, or raise TookTooLong. Time spent importing a library is not counted."""
    if seconds == math.inf:
        return work()
    worker = threading.get_ident()
    finished = threading.Event()
    striking = threading.Lock()
    working = [True]

    def watch() -> None:
        ticks = 0
        while not finished.wait(TICK if ticks * TICK <= seconds else TICK / 10):
            ticks += not _is_importing(sys._current_frames().get(worker))
            # Strike again and again: a bare `except:` swallows some of the blows.
            with striking:
                if working and ticks * TICK > seconds:
                    _raise_in(worker, ctypes.py_object(TookTooLong))

    threading.Thread(target=watch, daemon=True).start()
    try:
        return work()
    finally:
        # A last blow can land in here, so try until the watcher is known to be off.
        while not finished.is_set():
            try:
                working.clear()
                with striking:
                    finished.set()
            except TookTooLong:
                continue


def _is_importing(frame: FrameType | None) -> bool:
    while frame and frame.f_code is not within.__code__:
        if frame.f_code.co_filename == "<frozen importlib._bootstrap>":
            return True
        frame = frame.f_back
    return False


def _raise_in(thread: int, exception: object) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
