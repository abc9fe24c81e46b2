"""What confinement lacks on this machine, why, and what students' code can do as a result."""

import errno
import os
import platform
import re
from collections.abc import Mapping

from perclib.errors import CourseError

FIRST_WITH_LANDLOCK = (5, 13)
FILES = (
    "reading the answers, the hidden cases, the gradebook or a classmate's work, or from changing "
    "your files"
)
NETWORK = "using the network, or from leaving processes behind"
GAPS = {
    "linux": "Notebooks cannot be confined on {system}, since that takes Linux. Students' code is "
    f"not kept from {FILES}, from {NETWORK}.",
    "landlock": "Notebooks cannot be confined with Landlock here: {cause}. Students' code is not "
    f"kept from {FILES}.",
    "seccomp": "Notebooks cannot be confined with seccomp here: {cause}. Students' code is not "
    f"kept from {NETWORK}.",
    "listener": "seccomp's listener cannot be used here: {cause}. The rest of confinement holds, "
    "but a notebook's processes are counted ten times a second, and not as each one starts.",
}
WAY_FORWARD = (
    "So nothing was run. Grade on a recent Linux, or send the notebooks to one with --scheduler: "
    "docs/cluster.md has the commands. If you trust everyone who handed in, "
    "`perclib grade --trust` runs their code anyway."
)


def gaps(failures: Mapping[str, int], *, refuse: bool) -> list[str]:
    """A warning for each layer that could not be entered. `failures` holds their error numbers.

    With `refuse`, a gap that breaks a promise of the threat model is an error.
    """
    found = {
        layer: GAPS[layer].format(system=platform.system(), cause=_cause(layer, number))
        for layer, number in failures.items()
    }
    if refuse and (serious := [found[layer] for layer in found if layer != "listener"]):
        raise CourseError(" ".join([*serious, WAY_FORWARD]))
    return list(found.values())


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
