"""Confines a process, for good, with Landlock and seccomp. Neither needs root."""

import ctypes
import errno
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope, abi_version, scope_for_abi
from seccompy.notify import Listener

from perclib.sandbox.kernel.files import readable
from perclib.sandbox.kernel.syscalls import inspected_calls, known_calls

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
READ = READ_FILE | AccessFS.READ_DIR
WRITE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
WRITE = READ | WRITE_FILE | AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.MAKE_SYM
WRITE |= AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER

CAPABILITY_VERSION, CAP_DAC_READ_SEARCH, PR_SET_KEEPCAPS = 0x20080522, 2, 8

libc = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """The rules that each kernel enters. A layer that fails does not cost the others."""

    def __init__(self, private: Sequence[Path]) -> None:
        whole, listed = readable(private)
        self._rules = [(str(path), READ if path.is_dir() else READ_FILE) for path in whole]
        self._rules += [(str(path), AccessFS.READ_DIR) for path in listed]
        self._rules += [(os.devnull, WRITE_FILE), ("/proc/self", READ)]
        # A container can forbid what the version of Linux promises, so each layer is tried.
        self.failures: dict[str, int] = {}
        self._try("landlock", lambda: self._shut_files(os.curdir, None))
        self._try("seccomp", lambda: known_calls().load())
        if "seccomp" not in self.failures:
            self._try("listener", lambda: inspected_calls(guard_signals=False, ask=True).load())
            self._known_calls = known_calls()
            # Compiled here, once.
            assert self._known_calls.program

    def enter(self, folder: str, user: int | None = None) -> Listener | None:
        """Confine this process, which must have one thread. It can write in `folder` only."""
        keeps_signals_in = False
        if "landlock" not in self.failures:
            self._shut_files(folder, user)
            keeps_signals_in = Scope.SIGNAL in scope_for_abi(abi_version())  # from Linux 6.12 on
        elif user:
            _become(user, folder)
        if "seccomp" in self.failures:
            return None
        _drop_capabilities()
        ask = "listener" not in self.failures
        listener = inspected_calls(guard_signals=not keeps_signals_in, ask=ask).load()
        self._known_calls.load()
        return listener

    def _shut_files(self, folder: str, user: int | None) -> None:
        with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
            for path, access in [*self._rules, (folder, WRITE)]:
                # A package may have been removed since the rules were worked out.
                if os.access(path, os.F_OK):
                    rules.allow_path(path, access)
            rules.restrict()
        if user:
            libc.prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0)
            _become(user, folder)
        _drop_capabilities()

    def _try(self, layer: str, enter: Callable[[], object]) -> None:
        if not (pid := os.fork()):
            number = errno.EINVAL
            try:
                enter()
                number = 0
            except OSError as error:
                number = error.errno or number
            finally:
                os._exit(number)
        if number := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]):
            # Some containers kill a process that makes a call which they forbid.
            self.failures[layer] = number if number > 0 else errno.EPERM


def _become(user: int, folder: str) -> None:
    """Give up root for `user`, who gets `folder`."""
    for path in (Path(folder), *Path(folder).rglob("*")):
        os.chown(path, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _drop_capabilities() -> None:
    """Give up root's powers, but for reading others' files where Landlock allows it."""
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
    sets = (ctypes.c_uint32 * 6)()
    libc.capget(header, sets)
    kept = sets[1] & 1 << CAP_DAC_READ_SEARCH
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "capabilities cannot be dropped")
