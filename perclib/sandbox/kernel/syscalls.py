"""The system calls that a confined kernel may make. Any other fails as if Linux lacked it."""

import errno
import os
import socket
import termios
from collections.abc import Iterator
from contextlib import suppress
from fcntl import F_SETOWN

from seccompy import Action, ArgCmp, CmpOp, Filter, FilterFlag, syscall_nr

# Absent on purpose: setsid and setpgid (the grader ends a kernel by its process group), clone3
# and openat2 (their flags cannot be inspected), io_uring, ptrace, System V IPC, memfd_create.
HARMLESS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    sendfile copy_file_range fsync fdatasync ftruncate fadvise64 flock umask
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents64
    readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat utimensat
    rename renameat renameat2 link linkat symlink symlinkat
    brk mmap munmap mremap mprotect madvise msync mbind membarrier
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt
    futex set_robust_list set_tid_address rseq arch_prctl prctl sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack pause
    restart_syscall nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    alarm setitimer getitimer times getrusage getrlimit sysinfo uname getrandom getcpu
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups
    getresuid getresgid execve wait4 waitid exit exit_group
"""
# Landlock leaves modes and owners alone. These do nothing and succeed, so that copying works.
IGNORED = "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat listxattr flistxattr"
# It could move another process, but the OpenMP of conda's NumPy and torch aborts if it fails.
IGNORED += " sched_setaffinity"
INSPECTED = "open openat socket socketpair ioctl fcntl prlimit64 clone fork vfork"
SIGNALS = "kill tkill tgkill"
IOCTLS = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
CLONE_THREAD, CLONE_NEWUSER, F_SETOWN_EX = 0x10000, 0x10000000, 15


def known_calls() -> Filter:
    calls = Filter(default=Action.ERRNO | errno.ENOSYS)
    for name in _native(f"{HARMLESS} {INSPECTED} {SIGNALS}"):
        calls.allow(name)
    for name in _native(IGNORED):
        calls.errno(name, 0)
    return calls


def inspected_calls(*, guard_signals: bool, ask: bool) -> Filter:
    """With `ask`, loading this gives a listener, on which calls wait for the grader's consent."""
    calls = Filter(flags=FilterFlag.NEW_LISTENER) if ask else Filter()
    calls.errno("socket", errno.EACCES)
    # A datagram socket of a pair could still send to any address.
    calls.allow("socketpair", args=[_is(0, socket.AF_UNIX), _is(1, socket.SOCK_STREAM, 0xF)])
    calls.errno("socketpair", errno.EACCES)
    for request in IOCTLS:
        calls.allow("ioctl", args=[_is(1, getattr(termios, request))])
    calls.errno("ioctl", errno.ENOTTY)
    calls.errno("prlimit64", errno.EPERM, args=[ArgCmp(0, CmpOp.NE, 0)])
    # Before Linux 6.2, Landlock lets a file that can be read be emptied.
    for name in _native("open openat"):
        flags = _is(2 if name == "openat" else 1, os.O_TRUNC, os.O_TRUNC | os.O_WRONLY | os.O_RDWR)
        calls.errno(name, errno.EACCES, args=[flags])
    calls.errno("clone", errno.EPERM, args=[_is(0, CLONE_NEWUSER, CLONE_NEWUSER)])
    calls.allow("clone", args=[_is(0, CLONE_THREAD, CLONE_THREAD)])
    for name in _native("clone fork vfork") if ask else ():
        calls.notify(name)
    if guard_signals:
        for name in _native(SIGNALS):
            calls.allow(name, args=[_is(0, os.getpid())])
            if ask and name == "kill":
                calls.notify(name)  # a pool ends its workers so
            else:
                calls.errno(name, errno.EPERM)
        for command in (F_SETOWN, F_SETOWN_EX):
            calls.errno("fcntl", errno.EPERM, args=[_is(1, command)])
    return calls


def _is(argument: int, value: int, mask: int = 0xFFFFFFFF) -> ArgCmp:
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)


def _native(names: str) -> Iterator[str]:
    """Those that this processor has: ARM lacks the oldest."""
    for name in names.split():
        with suppress(ValueError):
            syscall_nr(name)
            yield name
