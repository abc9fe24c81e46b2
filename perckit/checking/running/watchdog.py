"""Stops code that runs too long, on every operating system and in any thread.

One thread watches all the work of a process, and stops it by raising an exception in it. That
exception can land almost anywhere, so the work and its watcher share no lock.
"""

import _thread
import ctypes
import gc
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from types import FrameType
from typing import TypeVar

Result = TypeVar("Result")

TICK = 0.02  # seconds
# How much of the time without a processor counts. The work may be asleep, or the machine busy.
SHARE_OF_WAITING = 0.2
IMPORTING = "<frozen importlib._bootstrap>"
NO_THREAD = 1  # as an id
WAKE = getattr(signal, "SIGURG", None)  # ends a wait, in which no exception can arrive


class TookTooLong(BaseException):
    """Stops code at its time limit. It is no Exception, so `except Exception` lets it through.

    Its arguments are the frames of the calls that were under way well before it was raised.
    """


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Return `work()`, or raise TookTooLong. Time spent importing a library is not counted."""
    if seconds == math.inf:
        return work()
    limit = _Limit(seconds)
    try:
        _watcher(os.getpid()).put(limit)
        return work()
    except TookTooLong as error:
        error.args = error.args or limit.lasting
        raise
    finally:
        # Python delivers the exception at a call or a loop, so none can skip the first line,
        # and one that is already on its way arrives at the second.
        limit.thread.value = NO_THREAD
        limit.close()


class _Limit:
    def __init__(self, seconds: float) -> None:
        self.thread = ctypes.c_ulong(_thread.get_ident())
        self.seconds = self.left = seconds
        self.lasting: tuple[FrameType, ...] = ()
        self._can_wake = threading.current_thread() is threading.main_thread()
        if WAKE and self._can_wake and not signal.getsignal(WAKE):
            signal.signal(WAKE, lambda *_: None)

    def charge(self, seconds: float) -> None:
        frames = _frames(self.thread.value)
        if not any(frame.f_code.co_filename == IMPORTING for frame in frames):
            self.left -= seconds
        if self.left >= self.seconds / 2:
            self.lasting = tuple(frames)
        if self.left < 0:
            # The call reads `thread` and raises in one step, so work that has ended is never hit.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(self.thread, ctypes.py_object(TookTooLong))
            if WAKE and self._can_wake:
                signal.pthread_kill(threading.main_thread().ident or 0, WAKE)

    def close(self) -> None:
        self.lasting = ()


@cache
def _watcher(process: int) -> SimpleQueue[_Limit]:
    """Starts the thread, and gives its queue. A forked process needs one of its own."""
    queue: SimpleQueue[_Limit] = SimpleQueue()
    # Unknown to `threading`, so that the grader does not take it for one of the student's.
    _thread.start_new_thread(_watch, (queue,))
    return queue


def _watch(queue: SimpleQueue[_Limit]) -> None:
    limits: list[_Limit] = []
    while True:
        limits = limits or [queue.get()]
        # Overdue work is hit again and again, since a bare `except:` may swallow the exception.
        pause = TICK / 10 if any(limit.left < 0 for limit in limits) else TICK
        start = time.process_time()
        time.sleep(pause)
        used = min(max(time.process_time() - start, SHARE_OF_WAITING * pause), pause)
        limits += [queue.get() for _ in range(queue.qsize())]
        limits = [limit for limit in limits if limit.thread.value != NO_THREAD]
        for limit in limits:
            limit.charge(used)


def _frames(thread: int) -> list[FrameType]:
    """The calls that are under way in the thread's work, innermost first."""
    # Before Python 3.11.9, collecting garbage inside `_current_frames` can deadlock.
    was_collecting = gc.isenabled()
    gc.disable()
    frame, frames = sys._current_frames().get(thread), []
    while frame and frame.f_code is not within.__code__:
        frames.append(frame)
        frame = frame.f_back
    if was_collecting:
        gc.enable()
    return frames
