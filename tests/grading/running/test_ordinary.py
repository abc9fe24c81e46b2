"""Where kernels cannot be forked and confined, marks are the same and the instructor is told."""

import psutil

from perclib.grading.running.pool import run_jobs
from perclib.grading.running.runner import warn_once
from perclib.sandbox import launch
from tests.grading.running.course import CATALOGUE, HASTY, LESSON, job, lost, printed, verdict


def test_ordinary_kernels_give_the_same_marks_and_one_warning(monkeypatch, capsys):
    monkeypatch.setattr(launch, "can_fork", lambda: False)
    monkeypatch.setenv("LMS_TOKEN", "instructors-secret")
    warn_once.cache_clear()
    before = set(psutil.Process().children(recursive=True))
    jobs = [
        job(id="wrong", double="double = lambda x: 3 * x", last=["import os; print(os.environ)"]),
        job(id="crash", by_hand="by_hand = 0.375\nimport os\nos._exit(0)"),
        job(id="loop", classes="class Line:\n    def score(self, x):\n        while True: pass"),
    ]
    outcomes = {o.id: o for o in run_jobs(jobs, [LESSON], CATALOGUE, workers=2, limits=HASTY)}

    assert lost(outcomes["wrong"]) == ["double"]
    assert "PATH" in printed(outcomes["wrong"])
    assert "instructors-secret" not in printed(outcomes["wrong"])
    assert lost(outcomes["crash"]) == []
    assert verdict(outcomes["loop"], "Line.score").mistake == "never-ends"
    assert capsys.readouterr().err.count("cannot be confined") == 1
    assert set(psutil.Process().children(recursive=True)) <= before
