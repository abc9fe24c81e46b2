"""A failed installation names its cause."""

import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import pytest

from perckit.start import install
from perclib.course.folder import write_files


@pytest.mark.parametrize(
    ("printed", "named"),
    [
        ("Failed to download `scipy`\n No space left on device (os error 28)", "disk is full"),
        ("failed to remove file: Access is denied. (os error 5)", "cannot be written to"),
        ("it is being used by another process. (os error 32)", "Shut down JupyterLab"),
        ("error sending request\n invalid peer certificate: UnknownIssuer", "campus proxy"),
        ("Failed to fetch\n dns error: failed to lookup address", "internet connection"),
        ("Something that nobody foresaw", "Show your instructor the lines above"),
    ],
)
def test_only_a_failed_download_is_blamed_on_the_internet(printed, named):
    assert named in install.cause(printed)
    assert ("internet" in install.cause(printed)) == ("dns" in printed)


def test_requirements_that_cannot_be_met_are_named_as_such(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    write_files(tmp_path, {"requirements/numpy.txt": b"numpy==1.26.4\nnumpy>2\n"})
    with pytest.raises(install.InstallError, match="not available for this computer"):
        install.install(tmp_path)


def test_on_windows_a_torch_that_cannot_load_names_the_visual_cpp_runtime(monkeypatch):
    error = b'OSError: [WinError 126] Error loading "c10.dll" or one of its dependencies'
    failed = subprocess.CompletedProcess([], 1, b"", error)
    monkeypatch.setattr(install, "_uv", lambda *_, **__: None)
    monkeypatch.setattr(install, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: failed)
    with pytest.raises(install.InstallError, match=r"Visual C\+\+ runtime"):
        install._install_libraries(sys.executable, "torch==2.13.0\n")
