"""Sends requests to one kernel, and waits for its replies within the limits."""

import json
import math
import os
import select
import signal
import socket
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from perclib.sandbox.clock import Clock
from perclib.sandbox.kernel.wire import CHUNK, LONGEST_MESSAGE, NUDGE, Message, Wire
from perclib.sandbox.limits import Trouble
from perclib.sandbox.process_tree import TICK, ProcessTree

SECONDS_TO_OBEY = 1.0
SECONDS_TO_LISTEN = 60
# These have the time of one case, and any other that of a cell.
CASE_REQUESTS = ("observe", "forbidden", "replay")
# These count steps to end each endless call. Stopped early, they would find a repair by luck.
METERED_REQUESTS = ("search", "repaired")

Show = Callable[[Message], None] | None  # takes each output of a cell


@dataclass
class Reply:
    """How a request ended. `content` is the kernel's own word, and is not to be trusted."""

    content: Message = field(default_factory=dict)
    trouble: Trouble | None = None
    stuck_in: str | None = None  # the function that used up the time
    seconds: float = 0.0
    resumed: bool = False  # the cell raised, and statements below the error were run


class Kernel:
    def __init__(self, connection: socket.socket, pid: int, tree: ProcessTree) -> None:
        connection.settimeout(SECONDS_TO_LISTEN)
        self.tree = tree
        self.alive = True
        self._wire = Wire(connection)
        self._process = psutil.Process(pid)
        self._unread = bytearray()

    def ask(
        self,
        do: str,
        arguments: Message,
        *,
        timed_out: Collection[str] = (),
        show: Show = None,
        descriptors: tuple[int, ...] = (),
        until: float = math.inf,
    ) -> Reply:
        """Have the kernel `do` something, which it may not survive. Outputs go to `show`.

        `until` is a time by `time.monotonic`, at which it is stopped whatever its limits.
        """
        request: Message = {"do": do, "arguments": arguments}
        request["timed_out"] = [] if do in METERED_REQUESTS else sorted(timed_out)
        request["characters"] = self.tree.limits.printed_characters if show else 0
        reply = Reply()
        try:
            self._wire.send(request, descriptors)
            self._wait(reply, do in CASE_REQUESTS, show, until)
            return reply
        except (OSError, psutil.Error):
            reply.trouble = reply.trouble or Trouble.CRASH
        except _Excess as excess:
            reply.trouble = excess.args[0]
        self.kill()
        if len(self.tree.kernels) > 1:
            self.tree.clear_overflow()
        return reply

    def copy(self) -> "Kernel | None":
        """A forked copy, if the kernel is fit to make one."""
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self.ask("copy", {}, descriptors=(theirs.fileno(),)).content.get("pid")
        with suppress(OSError, psutil.Error, OverflowError):
            # The kernel could name any process, for the grader to kill.
            new = isinstance(pid, int) and pid > 0 and pid not in self.tree.kernels
            if pid and new and os.getpgid(pid) == self._process.pid:
                self.tree.kernels.add(pid)
                return Kernel(ours, pid, self.tree)
        ours.close()
        return None

    def kill(self) -> None:
        """End this kernel and the tree's strays. Its copies live on."""
        if self.alive:
            self.alive = False
            self.tree.kill_strays()
            with suppress(psutil.Error):
                self._process.kill()
            self._wire.socket.close()

    def _wait(self, reply: Reply, is_case: bool, show: Show, until: float) -> None:
        limits = self.tree.limits
        deadline = limits.case_seconds if is_case else limits.cell_seconds
        late = Trouble.CASE_TIME if is_case else Trouble.CELL_TIME
        if deadline > limits.notebook_seconds:
            deadline, late = limits.notebook_seconds, Trouble.NOTEBOOK_TIME
        patience = min(limits.stuck_again_seconds, deadline / 2)
        clock, nudged = Clock(self._process, self.tree), False
        while True:
            for message in self._messages():
                kind = message.get("kind")
                if kind == "reply":
                    reply.content, reply.seconds = message, clock.at_reply()
                    self._enforce(has_replied=True)
                    return
                if kind == "stuck":
                    reply.stuck_in = str(message.get("function"))[:200]
                elif kind == "stuck-again" and not reply.trouble:
                    reply.trouble, deadline = Trouble.STUCK_AGAIN, clock.read() + SECONDS_TO_OBEY
                elif show:
                    show(message)
            if not clock.is_due():
                continue
            self._enforce(has_replied=False)
            reply.seconds = clock.read()
            if not reply.trouble and time.monotonic() > until:
                deadline, late = -1, Trouble.NOTEBOOK_TIME
            # The nudge comes first however late we are, since it finds where the loop is.
            if NUDGE and not nudged and reply.seconds > patience:
                nudged, deadline = True, max(deadline, reply.seconds + TICK)
                self._process.send_signal(NUDGE)
            elif reply.seconds > deadline:
                if reply.trouble or not NUDGE:
                    raise _Excess(reply.trouble or late)
                reply.trouble, deadline = late, reply.seconds + SECONDS_TO_OBEY
                self._process.send_signal(signal.SIGINT)

    def _enforce(self, *, has_replied: bool) -> None:
        if trouble := self.tree.excess(self._process, has_replied=has_replied):
            raise _Excess(trouble)

    def _messages(self) -> list[Message]:
        """What arrives within a tick. A line that is no JSON object is passed over."""
        if not self._is_readable():
            # A process that it forked may be holding a dead kernel's socket open.
            if self._process.status() == psutil.STATUS_ZOMBIE:
                raise ConnectionError
            return []
        chunk = self._wire.socket.recv(4 * CHUNK)
        self._unread += chunk
        if not chunk or len(self._unread) > LONGEST_MESSAGE + 4 * CHUNK:
            raise ConnectionError
        if b"\n" not in chunk:
            return []
        *lines, self._unread = self._unread.split(b"\n")
        messages = []
        for line in filter(None, lines):
            with suppress(ValueError, RecursionError):
                messages.append(json.loads(line))
        return [message for message in messages if isinstance(message, dict)]

    def _is_readable(self) -> bool:
        if self.tree.listener is None:
            return bool(select.select([self._wire.socket], [], [], TICK)[0])
        waiting = select.poll()
        waiting.register(self._wire.socket, select.POLLIN)
        waiting.register(self.tree.listener, select.POLLIN)
        events = dict(waiting.poll(1000 * TICK))
        if events.get(self.tree.listener, 0) & select.POLLIN and not self.tree.admit():
            raise _Excess(Trouble.PROCESSES)
        return self._wire.socket.fileno() in events


class _Excess(Exception):
    """A limit is passed, and the kernel has to go."""
