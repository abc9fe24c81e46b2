"""Which versions of its libraries a bundle asks for: the grader's, wherever they can be had."""

from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

LAB = "jupyterlab>=4,<5"
# An answer may use these though a lesson only brings them along, so they are pinned as well.
NUMERICAL = {"matplotlib", "numpy", "pandas", "scikit-learn", "scipy"}
# Colab's are this old, and a newer ipywidgets than its own cannot be shown there.
OLDEST = {"anywidget": "0.9", "ipywidgets": "7.7", "matplotlib": "3.9"}
# Any other library may go by another name on conda-forge, so conda leaves it to pip.
ON_CONDA_FORGE = {"torch": "pytorch-cpu", "torchvision": "torchvision"} | {
    name: name for name in (*OLDEST, *NUMERICAL, "seaborn", "tqdm")
}
MAC, NOT_MAC = "sys_platform == 'darwin'", "sys_platform != 'darwin'"
INTEL_MAC = f"{MAC} and platform_machine == 'x86_64'"
NOT_INTEL_MAC = f"{NOT_MAC} or platform_machine != 'x86_64'"
# The last torch for Intel Macs is 2.2.2, which needs NumPy 1 and Python 3.12 or earlier.
NUMPY_FOR_OLD_TORCH = f"numpy<2; {INTEL_MAC}"
LAST_PYTHON_FOR_OLD_TORCH = 12


def with_dependencies(libraries: Iterable[str]) -> set[str]:
    """These libraries and all that installing them brings, as it stands on this machine."""
    found: set[tuple[str, str]] = set()
    waiting = list(map(Requirement, libraries))
    for wanted in waiting:  # the list grows as it is read
        name = canonicalize_name(wanted.name)
        for extra in {extra for extra in ("", *wanted.extras) if (name, extra) not in found}:
            found.add((name, extra))
            with suppress(PackageNotFoundError):
                needs = map(Requirement, requires(name) or [])
                waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
    return {name for name, _ in found}


def to_pin(libraries: Iterable[str]) -> list[str]:
    return sorted({*libraries} | (with_dependencies(libraries) & NUMERICAL))


def pinned(library: str) -> list[str]:
    """The grader's version or, on a Mac that is too old for it, the newest before it."""
    ours = Version(version(library)).public
    if library.startswith("torch"):  # each release drops older versions of macOS
        return [f"{library}=={ours}; {NOT_MAC}", f"{library}<={ours}; {MAC}", NUMPY_FOR_OLD_TORCH]
    return [f"{library}=={ours}; {NOT_INTEL_MAC}", f"{library}<={ours}; {INTEL_MAC}"]


def for_conda(library: str) -> str:
    """The grader's minor release, since conda-forge skips some patches and lags behind on torch."""
    ours, name = Version(version(library)), ON_CONDA_FORGE[library]
    if library.startswith("torch"):
        return f"{name}<{ours.major}.{ours.minor + 1}"
    return f"{name}={ours.major}.{ours.minor}"


def for_colab(library: str) -> list[str]:
    """Loose requirements, as a running Colab has loaded its NumPy and cannot take another."""
    oldest = f">={OLDEST[library]}," if library in OLDEST else ""
    bounded = f"{library}{oldest}<{Version(version(library)).major + 1}"
    if library.startswith("torch"):  # on Linux, pip would bring gigabytes of CUDA with it
        return [f"{bounded}; sys_platform != 'linux'", NUMPY_FOR_OLD_TORCH]
    return [bounded]
