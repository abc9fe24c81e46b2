"""Where kernels cannot be confined, nothing runs unless the instructor trusts it."""

from dataclasses import replace

import psutil
import pytest
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.coursedir import CourseDirectory

from perclib.cli import main
from perclib.grading.running.pool import run_jobs
from perclib.grading.running.runner import warn_once
from perclib.sandbox import launch
from tests.grading.classroom import (
    ASSIGNMENT,
    FULL,
    Work,
    gradebook_rows,
    hand_in,
    total,
    write_course,
)
from tests.grading.running.course import CATALOGUE, LESSON, LIMITS, job, lost, printed, verdict


def test_grade_refuses_and_names_the_ways_forward(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(launch, "can_fork", lambda: False)
    monkeypatch.chdir(tmp_path)
    course, trace = write_course(tmp_path), tmp_path / "ran"
    hand_in(course, "ada", Work.of(course).add(f"open({str(trace)!r}, 'w')", "end"))

    assert main(["grade", ASSIGNMENT]) == 1
    said = capsys.readouterr().err
    assert "--scheduler" in said and "--trust" in said
    with pytest.raises(NbGraderException, match="nothing was run"):
        directory = CourseDirectory(config=course.config, assignment_id=ASSIGNMENT, student_id="*")
        Autograde(coursedir=directory, config=course.config).start()
    assert not trace.exists()

    assert main(["grade", ASSIGNMENT, "--trust"]) == 0
    assert trace.exists()
    assert total(gradebook_rows(course)["ada"]) == FULL


def test_trusted_code_gets_the_same_marks_and_one_warning(monkeypatch, capsys):
    monkeypatch.setattr(launch, "can_fork", lambda: False)
    monkeypatch.setenv("LMS_TOKEN", "instructors-secret")
    warn_once.cache_clear()
    before = set(psutil.Process().children(recursive=True))
    jobs = [
        job(id="wrong", double="double = lambda x: 3 * x", last=["import os; print(os.environ)"]),
        job(id="crash", by_hand="by_hand = 0.375\nimport os\nos._exit(0)"),
        job(id="loop", classes="class Line:\n    def score(self, x):\n        while True: pass"),
    ]
    limits = replace(LIMITS, case_seconds=1, stuck_again_seconds=0.1).trusting()
    ran = run_jobs(jobs, [LESSON], CATALOGUE, workers=2, limits=limits)
    outcomes = {outcome.id: outcome for outcome in ran}

    assert lost(outcomes["wrong"]) == ["double"]
    assert "PATH" in printed(outcomes["wrong"])
    assert "instructors-secret" not in printed(outcomes["wrong"])
    assert lost(outcomes["crash"]) == []
    assert verdict(outcomes["loop"], "Line.score").mistake == "never-ends"
    assert capsys.readouterr().err.count("cannot be confined") == 1
    assert set(psutil.Process().children(recursive=True)) <= before
