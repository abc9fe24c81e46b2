"""What confinement lacks on this machine, why, and what students' code can do as a result."""

import errno
import os
import platform
import re
from collections.abc import Mapping
from dataclasses import dataclass

FIRST_WITH_LANDLOCK = (5, 13)
FILES = (
    "reading the answers, the hidden cases, the gradebook or a classmate's work, or from changing "
    "your files"
)
NETWORK = "using the network, or from leaving processes behind"
WAY_FORWARD = (
    "So nothing was run. Grade on a recent Linux, or send the notebooks to one with --scheduler: "
    "docs/cluster.md has the commands. If you trust everyone who handed in, "
    "`perclib grade --trust` runs their code anyway."
)


@dataclass(frozen=True)
class Gap:
    text: str
    is_serious: bool = True  # something that the threat model promises does not hold


def no_confinement() -> Gap:
    return Gap(
        f"Notebooks cannot be confined on {platform.system()}, since that takes Linux. Students' "
        f"code is not kept from {FILES}, from {NETWORK}."
    )


def gaps_from(failures: Mapping[str, int]) -> list[Gap]:
    """`failures` holds the error number of each layer that could not be entered."""
    gaps = []
    for layer, name, harm in (("landlock", "Landlock", FILES), ("seccomp", "seccomp", NETWORK)):
        if layer in failures:
            gaps.append(
                Gap(
                    f"Notebooks cannot be confined with {name} here: "
                    f"{_cause(layer, failures[layer])}. Students' code is not kept from {harm}."
                )
            )
    if "listener" in failures:
        text = (
            f"seccomp's listener cannot be used here: {_cause('listener', failures['listener'])}. "
            "The rest of confinement holds, but a notebook's processes are counted ten times a "
            "second, and not as each one starts."
        )
        gaps.append(Gap(text, is_serious=False))
    return gaps


def _cause(layer: str, number: int) -> str:
    version = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
    if layer == "listener" and number == errno.EBUSY:
        return "another program already holds one, as WSL2 does with mirrored networking"
    if layer == "landlock" and version < FIRST_WITH_LANDLOCK:
        return f"it takes Linux 5.13 or later, and this is {platform.release()}"
    if layer == "landlock" and number == errno.EOPNOTSUPP:
        return "it was switched off at boot (add landlock to the boot option lsm=)"
    if layer == "seccomp" and platform.machine() not in ("x86_64", "aarch64"):
        return f"the system calls of {platform.machine()} processors are not known"
    if number == errno.ENOSYS:
        return "this Linux was built without it, or a container hides it"
    if number in (errno.EPERM, errno.EACCES):
        return "a container or a security policy forbids it"
    return f'trying it ended in "{os.strerror(number)}"'
