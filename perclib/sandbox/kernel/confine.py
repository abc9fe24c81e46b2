"""Shut a process in, for good, with Landlock and seccomp. Neither needs root."""

import ctypes
import os
from collections.abc import Sequence
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope
from seccompy.notify import Listener

from perclib.sandbox.kernel.files import readable
from perclib.sandbox.kernel.syscalls import inspected_calls, known_calls

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
READ = READ_FILE | AccessFS.READ_DIR
WRITE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
WRITE = READ | WRITE_FILE | AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.MAKE_SYM
WRITE |= AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER

CAPABILITY_VERSION, CAP_DAC_READ_SEARCH = 0x20080522, 2

libc = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Worked out once, and entered by each kernel."""

    def __init__(self, private: Sequence[Path]) -> None:
        whole, listed = readable(private)
        self._rules = [(str(path), READ if path.is_dir() else READ_FILE) for path in whole]
        self._rules += [(str(path), AccessFS.READ_DIR) for path in listed]
        self._rules += [(os.devnull, WRITE_FILE), ("/proc/self", READ)]
        self._known_calls = known_calls()
        # Compiled here, once.
        assert self._known_calls.program

    def enter(self, folder: str) -> Listener:
        """Confine this process, which must have one thread. It can write in `folder` only."""
        with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
            for path, access in [*self._rules, (folder, WRITE)]:
                # A package may have been removed since the rules were worked out.
                if os.access(path, os.F_OK):
                    rules.allow_path(path, access)
            rules.restrict()
        _drop_capabilities()
        # Landlock keeps signals in from Linux 6.12 on.
        listener = inspected_calls(refuse_signals=Scope.SIGNAL not in rules.scoped).load()
        self._known_calls.load()
        assert listener is not None
        return listener


def _drop_capabilities() -> None:
    """Root keeps one, to read an environment that another user owns. Landlock still binds it."""
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
    sets = (ctypes.c_uint32 * 6)()
    libc.capget(header, sets)
    kept = sets[0] & 1 << CAP_DAC_READ_SEARCH
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "capabilities cannot be dropped")
