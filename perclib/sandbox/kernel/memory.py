"""Make a warm process cheap to fork."""

import ctypes
from pathlib import Path

from perclib.sandbox.kernel.confine import libc

HUGE_PAGE, MADV_COLLAPSE = 1 << 21, 25


def gather_into_huge_pages() -> None:
    """Forking and ending then handle one page for every 512. Before Linux 6.1, nothing happens."""
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, mode, _, _, _, *name = line.split()
        if mode == b"rw-p" and name in ([], [b"[heap]"]):
            start, end = (int(address, 16) for address in span.split(b"-"))
            # One at a time, since the first that fails would end the call.
            for page in range(start + -start % HUGE_PAGE, end - HUGE_PAGE + 1, HUGE_PAGE):
                libc.madvise(ctypes.c_void_p(page), ctypes.c_size_t(HUGE_PAGE), MADV_COLLAPSE)
