"""Which files a confined kernel may read: the system's and Python's, less the private ones."""

import os
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path

import perckit
import perclib

SYSTEM = """
    /bin /lib /lib32 /lib64 /sbin /usr /nix/store /gnu/store
    /etc/alternatives /etc/fonts /etc/group /etc/ld.so.cache /etc/localtime /etc/mime.types
    /etc/nsswitch.conf /etc/os-release /etc/passwd /etc/ssl/certs /etc/ssl/openssl.cnf
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup
"""
# Not the whole prefix, which may be the course folder itself.
IN_A_PREFIX = ("bin", "etc/fonts", "lib", "lib64", "share", "pyvenv.cfg", "var/cache/fontconfig")


def is_checkout(folder: Path) -> bool:
    # `Path.exists` raises for a folder that this user may not enter.
    return os.access(folder / "pyproject.toml", os.F_OK)


def readable(private: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """What may be read, with all beneath it; and the folders that may only be listed.

    Landlock can only allow, so a folder with something private inside is allowed piece by piece.
    If that folder is on Python's path, this also teaches `import` what it holds.
    """
    package = Path(perclib.__file__).resolve().parent
    hidden = [package, *(path.resolve() for path in private)]
    if is_checkout(package.parent):
        hidden.append(package.parent)
    prefixes = {Path(prefix) for prefix in (sys.prefix, sys.base_prefix)}
    needed = [prefix / part for prefix in prefixes for part in IN_A_PREFIX]
    needed += [Path(perckit.__file__).parent, *map(Path, SYSTEM.split())]
    imports = [Path(entry).resolve() for entry in sys.path if os.access(entry, os.F_OK)]
    # Some environments link each package into place.
    linked = [e.resolve() for path in imports for e in path.glob("*") if e.is_symlink()]
    needed += [path for path in (*imports, *linked) if not any(map(path.is_relative_to, hidden))]

    roots = {path.resolve() for path in needed if os.access(path, os.F_OK)}
    whole = {piece for root in roots for piece in _around(root, hidden)}
    pieced = [path for path in imports if path.is_dir() and _lies_in(path, roots - whole)]
    pieced = [path for path in pieced if path not in hidden]
    # The right to list a folder would reach the folders beneath it.
    listed = [path for path in pieced if not any(p.resolve().is_relative_to(path) for p in private)]
    for entry in sys.path:
        if Path(entry).resolve() in set(pieced) - set(listed):
            sys.path_importer_cache[entry] = _Unlisted(entry)
    return sorted(whole), listed


class _Unlisted:
    """Finds the modules of a folder on Python's path that a kernel may not list."""

    def __init__(self, folder: str) -> None:
        found = pkgutil.iter_modules([folder])
        self._specs = {each.name: each.module_finder.find_spec(each.name, None) for each in found}

    def find_spec(self, name: str, _: object = None) -> ModuleSpec | None:
        return self._specs.get(name)


def _around(path: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield path
    elif path not in hidden and os.access(path, os.R_OK | os.X_OK):
        for child in path.iterdir():
            # A rule on a link would open up its target, wherever that is.
            if not child.is_symlink():
                yield from _around(child, hidden)


def _lies_in(path: Path, folders: set[Path]) -> bool:
    return any(map(path.is_relative_to, folders))
