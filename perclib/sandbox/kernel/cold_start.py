"""A kernel for a machine that cannot fork or confine one: a new process, started from cold."""

import json
import os
import socket
import sys
import threading
from contextlib import suppress

import psutil

from perclib.sandbox.kernel.serve import serve
from perclib.sandbox.kernel.warm import load, new_kernel
from perclib.sandbox.kernel.wire import Wire


def main() -> None:
    setup = json.loads(sys.stdin.buffer.readline())
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    wire = Wire(socket.create_connection(("127.0.0.1", setup["port"])))
    wire.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    kernel = new_kernel()
    load(setup["modules"])
    threading.Thread(target=_end_with_grader, args=[lifeline], daemon=True).start()
    wire.send({"token": setup["token"], "pid": os.getpid()})
    serve(kernel, wire, setup["folder"])


def _end_with_grader(lifeline: int) -> None:
    os.read(lifeline, 1)
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    os._exit(0)
