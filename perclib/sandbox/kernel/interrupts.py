"""Handles the signals with which the grader finds an endless loop and stops it."""

import signal
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType

from perckit.checking.running.watchdog import TookTooLong
from perclib.sandbox.kernel.substitute import SUBSTITUTED
from perclib.sandbox.kernel.wire import NUDGE, Wire


@contextmanager
def interruptible(wire: Wire, timed_out: Collection[str], folder: str) -> Iterator[None]:
    """Let the grader stop the code inside. Functions in `timed_out` get no second time limit."""
    earlier: list[FrameType] = []

    def nudged(_: int, frame: FrameType | None) -> None:
        earlier[:] = _students_frames(frame, folder)
        if stuck := [frame for frame in earlier if frame.f_code.co_qualname in timed_out]:
            wire.send({"kind": "stuck-again"})
            raise TookTooLong(*stuck)

    def stopped(_: int, frame: FrameType | None) -> None:
        # The loop is in the innermost call that has lasted since the nudge.
        if lasting := [frame for frame in _students_frames(frame, folder) if frame in earlier]:
            wire.send({"kind": "stuck", "function": lasting[0].f_code.co_qualname})
        raise TookTooLong(*lasting)

    handlers = {NUDGE: nudged, signal.SIGINT: stopped} if NUDGE else {}
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if NUDGE:
        # Otherwise it would fail a fork that is waiting for the grader's consent.
        signal.siginterrupt(NUDGE, False)
    try:
        yield
    finally:
        for number in handlers:
            signal.signal(number, signal.SIG_IGN)


def _students_frames(frame: FrameType | None, folder: str) -> list[FrameType]:
    """Calls of functions of the notebook or of a module beside it, innermost first."""
    frames = []
    while frame:
        code = frame.f_code
        own = frame.f_globals.get("__name__") == "__main__" or code.co_filename.startswith(folder)
        # A model answer has the name of the student's endless one, and is not endless.
        if own and not code.co_name.startswith("<") and code.co_filename != SUBSTITUTED:
            frames.append(frame)
        frame = frame.f_back
    return frames
