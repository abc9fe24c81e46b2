"""Closing a launcher ends its forkserver, whatever that is doing."""

import signal

import pytest

from perclib.sandbox import launch
from perclib.sandbox.limits import Limits
from tests.grading.running.course import confined
from tests.sandbox.waiting import eventually

pytestmark = confined

SWALLOWS = """
while True:
    try: time.sleep(999)
    except BaseException: pass
"""
DEAF = "signal.signal(signal.SIGTERM, signal.SIG_IGN)"


@pytest.mark.parametrize(
    ("first", "seconds_to_end", "ended_by"),
    [("", 60, signal.SIGTERM), (DEAF, 0.1, signal.SIGKILL)],
)
def test_one_that_is_stuck_in_an_import(tmp_path, monkeypatch, first, seconds_to_end, ended_by):
    begun = tmp_path / "begun"
    code = f"import signal, time\n{first}\nopen({str(begun)!r}, 'w'){SWALLOWS}"
    (tmp_path / "stuck.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(launch, "SECONDS_TO_END", seconds_to_end)
    launcher = launch.Launcher(["stuck"], [], Limits())
    try:
        eventually(begun.exists)
    finally:
        launcher.close()
    assert launcher._forkserver.wait(60) == -ended_by


def test_one_whose_kernel_has_not_yet_a_group_of_its_own(tmp_path, monkeypatch):
    (tmp_path / "early.py").write_text("import os, time\nif not os.fork(): time.sleep(999)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    launcher = launch.Launcher(["early"], [], Limits())
    launcher.ready()
    launcher.close()
    assert launcher._forkserver.returncode == 0
