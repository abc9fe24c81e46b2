"""Where a kernel's prints and pictures go: down the wire, in place of ZeroMQ's sockets."""

import io
import json
import os
import sys
import tempfile
import time
from typing import Any

from jupyter_client.jsonutil import json_default
from jupyter_client.session import Session

from perclib.sandbox.kernel.wire import LONGEST_MESSAGE, Message, Wire

KINDS = {"display_data", "update_display_data", "execute_result", "error", "clear_output"}
# Lines that are printed closer together than this travel together.
SECONDS_BETWEEN_PRINTS = 0.01


class OutputCapture(Session):
    """Sends a cell's outputs between `open` and `close`, and drops them at other times."""

    _wire: Wire | None = None
    _owner = 0
    _room = 0
    _printed_at = 0.0
    _stream, _unsent = "stdout", ""

    @property
    def is_muted(self) -> bool:
        return self._wire is None

    def capture(self) -> None:
        """Take over the standard streams, those of subprocesses and C libraries included."""
        sys.stdout, sys.stderr = _Stream("stdout", self), _Stream("stderr", self)
        self._spill = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        os.dup2(self._spill.fileno(), 1)
        os.dup2(self._spill.fileno(), 2)

    def open(self, wire: Wire, characters: int) -> None:
        """`characters` is as much as the cell may print. None at all mutes it."""
        self._wire = wire if characters else None
        self._owner, self._room = os.getpid(), characters
        self._printed_at = 0.0

    def close(self) -> None:
        self._spill.seek(0)
        if spilt := self._spill.read(max(self._room, 0) + 1):
            self.print("stdout", spilt.decode(errors="replace"))
            self._spill.seek(0)
            self._spill.truncate()
        self._flush()
        self._wire = None

    def print(self, stream: str, text: str) -> None:
        if self._wire and text and self._room >= 0:
            if stream != self._stream:
                self._flush()
            self._stream = stream
            self._unsent += text[: self._room]
            self._room -= len(text)
            if self._room < 0:
                self._emit("overflow", {})
            elif "\n" in text and time.monotonic() - self._printed_at > SECONDS_BETWEEN_PRINTS:
                self._flush()

    def send(self, stream: Any, msg_or_type: Any, content: Any = None, *_: Any, **__: Any) -> None:
        if isinstance(msg_or_type, dict):
            msg_or_type, content = msg_or_type["msg_type"], msg_or_type["content"]
        if self._wire and msg_or_type in KINDS:
            self._flush()
            text = json.dumps(content, default=json_default)
            if len(text) < LONGEST_MESSAGE - 100:
                self._emit(msg_or_type, json.loads(text))
            else:
                self._emit("overflow", {})

    def _flush(self) -> None:
        text, self._unsent = self._unsent, ""
        if text:
            self._emit("stream", {"name": self._stream, "text": text})
            self._printed_at = time.monotonic()

    def _emit(self, kind: str, content: Message) -> None:
        # A process that a cell has forked would write into the middle of our lines.
        if self._wire and os.getpid() == self._owner:
            self._wire.send({"kind": kind, "content": content})


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, capture: OutputCapture) -> None:
        self.name = name
        self._capture = capture

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._capture.print(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells print too."""
