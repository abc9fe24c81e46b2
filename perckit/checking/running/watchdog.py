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
IMPORTING = "<frozen importlib._bootstrap>"


class TookTooLong(BaseException):
    """Stops code at its time limit. It is no Exception, so `except Exception` lets it through.

    Its arguments are the frames of the calls that were under way well before it struck.
    """


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Return `work()`, or raise TookTooLong. Time spent importing a library is not counted."""
    if seconds == math.inf:
        return work()
    worker = threading.get_ident()
    finished = threading.Event()
    striking = threading.Lock()
    working = [True]
    lasting: list[FrameType] = []

    def watch() -> None:
        ticks = 0
        while not finished.wait(TICK if ticks * TICK <= seconds else TICK / 10):
            frames = _frames(sys._current_frames().get(worker))
            ticks += not any(frame.f_code.co_filename == IMPORTING for frame in frames)
            if ticks * TICK <= seconds / 2:
                lasting[:] = frames
            # Strike again and again: a bare `except:` swallows some of the blows.
            with striking:
                if working and ticks * TICK > seconds:
                    _raise_in(worker, ctypes.py_object(TookTooLong))

    threading.Thread(target=watch, daemon=True).start()
    try:
        return work()
    except TookTooLong as error:
        error.args = error.args or tuple(lasting)
        raise
    finally:
        # A last blow can land in here, so try until the watcher is known to be off.
        while not finished.is_set():
            try:
                working.clear()
                with striking:
                    finished.set()
            except TookTooLong:
                continue


def _frames(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame and frame.f_code is not within.__code__:
        frames.append(frame)
        frame = frame.f_back
    return frames


def _raise_in(thread: int, exception: object) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
