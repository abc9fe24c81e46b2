"""A bundle's requirements can be met on each supported platform. This asks the package index."""

import os
import re
import sys
from importlib.metadata import version

import pytest

from perclib.authoring.pack import requirements
from perclib.authoring.pack.bundle import bundle
from tests import tiny

GRADERS = {
    library: version(library).partition("+")[0]
    for library in ("matplotlib", "numpy", "scikit-learn", "scipy", "torch")
}


@pytest.fixture(scope="module")
def resolve(ours):
    files = bundle(ours, ours.assignments(), "lessons.zip")
    wanted = b"".join(file for name, file in files.items() if name.startswith("requirements/"))

    def resolve(platform, minor=sys.version_info.minor, macos="14.0"):
        done = tiny.run(
            *("uv", "pip", "compile", "-", "--only-binary=:all:", "--no-header"),
            *(f"--python-platform={platform}", f"--python-version=3.{minor}"),
            cwd=tiny.REPOSITORY,
            input=wanted.decode(),
            env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos},
        )
        assert done.returncode == 0, done.stderr
        return dict(re.findall(r"^([\w-]+)==(\S+)", done.stdout, re.MULTILINE))

    return resolve


@pytest.mark.parametrize(
    "platform",
    [
        "x86_64-manylinux_2_28",
        "aarch64-manylinux_2_28",
        "x86_64-pc-windows-msvc",
        "aarch64-apple-darwin",
    ],
)
def test_students_get_the_graders_versions(resolve, platform):
    assert resolve(platform).items() >= GRADERS.items()


def test_an_older_macos_gets_an_older_torch_and_nothing_else(resolve):
    found = resolve("aarch64-apple-darwin", macos="12.0")
    assert [library for library in GRADERS if found[library] != GRADERS[library]] == ["torch"]


def test_an_intel_mac_gets_its_last_torch_with_numpy_1(resolve):
    minor = min(sys.version_info.minor, requirements.LAST_PYTHON_FOR_OLD_TORCH)
    found = resolve("x86_64-apple-darwin", minor, macos="12.0")
    assert (found["torch"], found["numpy"]) == ("2.2.2", "1.26.4")
