"""The main loop of a kernel, which does what the grader asks until it hangs up."""

import asyncio
import json
import math
import os
import random
import socket
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, NoReturn

from IPython.core.inputtransformer2 import TransformerManager

from perckit.checking.editing.search import find_repair, observe_repaired
from perckit.checking.expectations.key import Key, KeyCase, cell_name
from perckit.checking.replay.recording import record
from perckit.checking.rerun.answer_cell import AnswerCell
from perckit.checking.running.forbidden import forbidden_calls
from perckit.checking.running.observe import observe
from perclib.sandbox.kernel.asserts import failure, run_test, trace_test
from perclib.sandbox.kernel.interrupts import interruptible
from perclib.sandbox.kernel.substitute import substitute
from perclib.sandbox.kernel.warm import forget_perclib
from perclib.sandbox.kernel.wire import Message, Wire

# Made beforehand, since a notebook may leave no memory in which to make it.
OUT_OF_MEMORY = b'\n{"kind": "reply", "error": "MemoryError"}\n'


def serve(kernel: Any, wire: Wire, folder: str) -> NoReturn:
    try:
        _move_into(kernel, folder)
        _Server(kernel, folder).serve(wire)
    finally:
        os._exit(0)


def _move_into(kernel: Any, folder: str) -> None:
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder)
    tempfile.tempdir = folder
    forget_perclib()
    # Last, so that a stray numpy.py loses to the library.
    sys.path.append(folder)
    asyncio.set_event_loop(asyncio.new_event_loop())
    kernel.session.capture()
    # Code that draws without a seed gets the same mark in every run.
    random.seed(0)
    for module, seed in (("numpy.random", "seed"), ("torch", "manual_seed")):
        if module in sys.modules:
            getattr(sys.modules[module], seed)(0)


def _has_workers() -> bool:
    """Whether there are threads, such as a pool's, which a forked copy would wait for in vain."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    return any(not type(thread).__module__.startswith("tqdm") for thread in others)


class _Server:
    """Each method named in a request's "do" returns the reply."""

    def __init__(self, kernel: Any, folder: str) -> None:
        self.kernel = kernel
        self.folder = folder

    def serve(self, wire: Wire) -> NoReturn:
        try:
            self._answer_requests(wire)
        except MemoryError:
            wire.socket.sendall(OUT_OF_MEMORY)
            wire.socket.recv(1)  # the grader looks at a kernel that has replied, and then ends it
        os._exit(0)

    def _answer_requests(self, wire: Wire) -> None:
        me = os.getpid()
        for request, descriptors in wire.trusted():
            self.wire, self.descriptors = wire, descriptors
            self.kernel.session.open(wire, request["characters"])
            try:
                with interruptible(wire, request["timed_out"], self.folder):
                    reply = getattr(self, request["do"])(**request["arguments"])
            except BaseException as error:
                reply = {"error": type(error).__name__}
            if os.getpid() != me:
                break
            self.kernel.session.close()
            wire.send({"kind": "reply", **reply})

    def cell(self, source: str, in_history: bool = False, skipped: Sequence[str] = ()) -> Message:
        """Run a cell. `skipped` are cells above it that were not run, but that `In` would hold."""
        shell = self.kernel.shell
        self._add_to_history(*skipped)
        # A traceback takes longer to set in type than most cells take to run.
        if self.kernel.session.is_muted:
            shell.showtraceback = lambda *_, **__: None
        try:
            # With no event loop running, the kernel's coroutine finishes in one step.
            self.kernel.do_execute(source, silent=False, store_history=in_history).send(None)
        except StopIteration as finished:
            if finished.value["status"] != "ok":
                result = shell.last_execution_result
                error = result.error_in_exec or result.error_before_exec
                return failure(shell, error) if error else {"error": finished.value["ename"]}
        finally:
            vars(shell).pop("showtraceback", None)
        return {}

    def test(self, source: str, in_history: bool, skipped: Sequence[str]) -> Message:
        self._add_to_history(*skipped, *[source] * in_history)
        return run_test(self.kernel.shell, source)

    def trace(self, test: str, answer: str) -> Message:
        return trace_test(test, answer, self.kernel.shell.user_ns)

    def _add_to_history(self, *sources: str) -> None:
        shell = self.kernel.shell
        for source in sources:
            python = TransformerManager().transform_cell(source)
            shell.history_manager.store_inputs(shell.execution_count, python, source)
            shell.execution_count += 1

    def substitute(self, source: str, names: list[str]) -> Message:
        substitute(source, names, self.kernel.shell.user_ns, self.folder)
        return {}

    def bind(self, exercise: str, variables: list[str], cells: list[str]) -> Message:
        """Let cases call the answer's cell, which is among `cells`."""
        namespace = self.kernel.shell.user_ns
        namespace[cell_name(exercise)] = AnswerCell(exercise, variables, cells, namespace)
        return {}

    # The grader keeps the time of these.

    def observe(self, case: str, names: list[str], seed: int) -> Message:
        return {"seen": observe([case], names, self.kernel.shell.user_ns, math.inf, seed)[0]}

    def forbidden(self, case: str, names: list[str], forbidden: list[str]) -> Message:
        return {"used": forbidden_calls(names, forbidden, case, self.kernel.shell.user_ns)}

    def search(self, key: Message, **options: Any) -> Message:
        """Look for edits that make the answer pass. `key` holds no hidden result."""
        variables = self.kernel.shell.user_ns
        found = find_repair(Key.from_dict(key), variables, **options)
        return {**vars(found), "aspect": found.aspect.name} if found else {}

    def repaired(self, key: Message, numbers: list[int], cases: list[str]) -> Message:
        variables = self.kernel.shell.user_ns
        return {"seen": observe_repaired(Key.from_dict(key), numbers, cases, variables)}

    def replay(self, key: Message, case: Message) -> Message:
        variables = self.kernel.shell.user_ns
        found = record(Key.from_dict(key), KeyCase.from_dict(case), variables, math.inf)
        return {"replay": json.dumps(asdict(found), separators=(",", ":"))} if found else {}

    def copy(self) -> Message:
        """Fork a kernel in this one's state. What is done in the copy leaves no trace here."""
        connection = socket.socket(fileno=self.descriptors[0])
        state = random.getstate()
        with connection:
            if _has_workers():
                return {}
            if pid := os.fork():
                return {"pid": pid}
            with suppress(BaseException):
                self.wire.socket.close()
                random.setstate(state)
                self.serve(Wire(connection))
            os._exit(0)
