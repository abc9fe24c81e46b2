"""How the grader and its kernels talk: one JSON object a line, and never a pickle."""

import json
import signal
import socket
import threading
from collections.abc import Iterator, Sequence
from typing import Any

Message = dict[str, Any]

LONGEST_MESSAGE = 8_000_000
CHUNK = 1 << 16

# Asks a slow kernel where it is. On Windows, which lacks it, a kernel out of time is replaced.
NUDGE: int | None = getattr(signal, "SIGUSR1", None)


class Wire:
    """One end of a socket. A Unix socket can carry file descriptors too."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._sending = threading.RLock()

    def send(self, message: Message, descriptors: Sequence[int] = ()) -> None:
        # The first newline ends whatever an interrupted `send` has left half written.
        line = f"\n{json.dumps(message)}\n".encode()
        with self._sending:
            sent = socket.send_fds(self.socket, [line], descriptors) if descriptors else 0
            if sent < len(line):
                self.socket.sendall(line[sent:])

    def trusted(self) -> Iterator[tuple[Message, list[int]]]:
        """Messages and their descriptors, from a peer that waits for an answer to each."""
        line, descriptors = b"", []
        while True:
            if self.socket.family == socket.AF_INET:
                chunk = self.socket.recv(CHUNK)
            else:
                chunk, passed, _, _ = socket.recv_fds(self.socket, CHUNK, 1)
                descriptors += passed
            if not chunk:
                return
            line = (line + chunk).lstrip()
            if line.endswith(b"\n"):
                yield json.loads(line), descriptors
                line, descriptors = b"", []
