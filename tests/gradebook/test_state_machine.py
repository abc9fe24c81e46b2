"""Whatever happens in a week, and in whatever order, every view agrees with a small model.

Set PERCLIB_WEEKS to try more sequences than CI does.
"""

import csv
import io
import json
import os
import re
import shutil
from contextlib import redirect_stderr, redirect_stdout, suppress
from copy import deepcopy
from itertools import count
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from nbformat.v4 import new_markdown_cell

from perclib.course.folder import Course
from perclib.course.regions import flags
from perclib.gradebook.facts import TestResult
from perclib.gradebook.opening import open_gradebook
from perclib.grading.grade import grade
from perclib.grading.job import Outcome
from perclib.lms.canvas_api.publish import publish
from perclib.lms.collect.command import collect
from perclib.lms.export import term
from perclib.lms.export.command import export
from perclib.lms.export.nbgrader_export import CsvExport
from perclib.marking.api.actions import ACTIONS
from perclib.marking.api.request import Request
from perclib.marking.assignment import Marking
from perclib.marking.links import INSTRUCTOR, Links
from perclib.report.command import report
from perclib.report.history import history
from tests.gradebook.model import QUIZ, HandIn, Model
from tests.grading.classroom import ASSIGNMENT, Work, answer, cell, marking, write_lesson
from tests.lms.canvas_stand_in import TOKEN, StandIn
from tests.tiny import nbgrader_gradebook

CANVAS_IDS = {"amy": 11, "bob": 12, "cy": 13}
STUDENTS = st.sampled_from(sorted(QUIZ))
ESSAY = "shapes/essay"
TEAM = "Team-7"  # the id of its work
SETTINGS = """c = get_config()
c.Deadlines.timezone = "UTC"
c.Deadlines.due = {"quiz": "2020-03-01 17:00", "shapes": "2020-03-05 17:00"}
c.AssignLatePenalties.plugin_class = "perclib.grading.deadlines.DailyPenalty"
c.Term.weights = {"shapes": 3, "quiz": 1}
c.Term.slip_days = 1
"""


def run_here(jobs, *_, **__):
    """In place of the kernels, which other tests cover and which would take minutes."""
    for job in jobs:
        names, tests = {}, []
        for each in (each for each in job.notebook.cells if each.cell_type == "code"):
            each.execution_count, passed = 1, False
            with suppress(AssertionError):
                passed = exec(each.source, names) is None
            if flags(each).get("grade"):
                tests.append(TestResult(job.notebook_id, "test-x", "test-x", 6 * passed, 6))
        yield Outcome(job.id, job.notebook, tests)


def code_cells(wanted):
    return [answer("x", f"x = {wanted}", 0), marking("x", "pass", 6, f"assert x == {wanted}")]


def said(command, *arguments, **options):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()):
        command(*arguments, **options)
    return out.getvalue()


def at_the_start(root):
    root.mkdir()
    (root / "nbgrader_config.py").write_text(SETTINGS)
    write_lesson(course := Course(root), code_cells(1), "quiz", "quiz")
    write_lesson(course, code_cells(1))
    for student, score in QUIZ.items():
        (folder := course.path("submitted", student, "quiz")).mkdir(parents=True)
        (folder / "quiz.ipynb").write_bytes(
            bytes(Work.of(course, {"answer-x": f"x = {score // 6}"}))
        )
        (folder / "timestamp.txt").write_text(f"2020-03-01 {18 if student == 'amy' else 12}:00 UTC")
    said(grade, course, "quiz")
    return root


class Week(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.root, self.model, self.canvas = root, Model(), StandIn()
        self.numbers, self.backup, self.in_canvas, self.latest = count(1), None, {}, {}
        self.write_source("No reason.")
        for student, user in CANVAS_IDS.items():
            self.canvas.enrol(user, student.title(), cached_due_date="2020-03-05T17:00:00Z")
            self.canvas.users[user]["login_id"] = student
        self.canvas.settings["points_possible"] = 10
        self.everyone = dict(self.canvas.users), dict(self.canvas.rows)
        self.released = Work.of(self.course, {}).notebook

    def teardown(self):
        self.canvas.close()

    @property
    def course(self):
        return Course(self.root)

    def write_source(self, criterion=None):
        self.criterion = criterion or self.criterion
        scheme = f"- (0) Right.\n- (-{self.model.deduction:g}) {self.criterion}"
        model = (
            f"=== BEGIN SOLUTION ===\nEight.\n\n**Mark scheme.**\n\n{scheme}\n=== END SOLUTION ==="
        )
        essay = cell("essay", model, new_markdown_cell, solution=True, grade=True, points=4)
        write_lesson(self.course, [*code_cells(self.model.wanted), essay])

    def on_the_page(self, *requests):
        """Each request is made from the reply before it."""
        with open_gradebook(self.course, ASSIGNMENT) as gradebook:
            page, reply = Marking(gradebook, Links(self.root / "links.json")), None
            for action, fields in requests:
                body = {"tab": f"{next(self.numbers)}", "question": ESSAY} | fields(page, reply)
                reply = ACTIONS[action](page, Request.parse(INSTRUCTOR, json.dumps(body).encode()))
        return reply

    def work_of(self, student):
        return TEAM if student in self.model.team else student

    def opening(self, student):
        return "answer", lambda page, _: {
            "id": page.links.alias(self.work_of(student)),
            "alone": True,
        }

    def graded(self):
        return sorted(student for student in QUIZ if self.model.score(student) is not None)

    @initialize(team=st.sampled_from([("amy", "bob"), ("amy", "cy"), ()]))
    def first_round(self, team):
        self.model.team = team
        if team:
            self.canvas.settings["group_category_id"] = 3
            self.canvas.settings["grade_group_students_individually"] = True
        for student in QUIZ:
            self.hand_in(student, 1, "Eightfold.", 0, then="wait")
        self.carry_on("grade")
        self.mark_on_the_page(0, "item")
        self.back_up()

    def carry_on(self, then):
        if then != "wait":
            self.collect()
        if then == "grade":
            self.grade()

    THEN = st.sampled_from(["grade", "collect", "wait"])

    @rule(
        student=STUDENTS,
        x=st.sampled_from([2, 1]),
        essay=st.sampled_from(["Twofold.", "Eightfold."]),
        days_late=st.sampled_from([2, 0, 1]),
        then=THEN,
    )
    def hand_in(self, student, x, essay, days_late, then):
        if student in self.model.roster:
            authors, number = self.model.with_teammates(student), next(self.numbers)
            days_late = self.latest[authors] = max(days_late, self.latest.get(authors, 0))
            work = Work(self.released, {"answer-x": f"x = {x}", "essay": essay})
            time = f"2020-03-{5 + days_late:02}T12:{number // 60:02}:{number % 60:02}Z"
            users, files = [CANVAS_IDS[s] for s in authors], {"shapes.ipynb": bytes(work).decode()}
            self.canvas.hand_in(users, files, time, group=7 if authors[1:] else None)
            self.model.in_lms |= dict.fromkeys(authors, HandIn(x, essay, days_late, number))
        self.carry_on(then)

    @rule(student=STUDENTS, then=THEN)
    def withdraw(self, student, then):
        for author in self.model.with_teammates(student):
            for field in ("attachments", "submitted_at"):
                self.everyone[1][CANVAS_IDS[author]].pop(field, None)
            self.model.in_lms[author] = None
        self.carry_on(then)

    @rule(student=st.sampled_from(["bob", "cy"]), then=THEN)
    def leave_or_come_back(self, student, then):
        self.model.roster ^= {student} - {*self.model.team}
        users = [CANVAS_IDS[each] for each in sorted(self.model.roster, reverse=True)]
        self.canvas.users, self.canvas.rows = (
            {u: each[u] for u in users} for each in self.everyone
        )
        self.carry_on(then)

    @rule()
    def collect(self):
        said(collect, self.course, ASSIGNMENT, canvas=self.canvas.address)
        self.model.collect()

    @precondition(lambda self: any(self.model.collected.values()))
    @rule()
    def grade(self):
        if any(self.model.collected.values()):
            said(grade, self.course, ASSIGNMENT)
            self.model.grade()

    @precondition(graded)
    @rule(place=st.integers(0, 2), mark=st.sampled_from(["item", 1.5, 4, None]))
    def mark_on_the_page(self, place, mark):
        student = self.graded()[place % len(self.graded())]

        def choice(_, shown):
            items = [shown["rubric"]["items"][1]["id"]] if mark == "item" else []
            chosen = {"items": items, "typed": None if items else mark}
            return {"members": shown["members"], "step": 1, "choice": chosen}

        self.on_the_page(self.opening(student), ("save", choice))
        self.model.mark(student, mark)

    @precondition(graded)
    @rule(place=st.integers(0, 2), mark=st.sampled_from([0.5, 0, None]))
    def mark_in_the_formgrader(self, place, mark):
        student = self.graded()[place % len(self.graded())]
        with nbgrader_gradebook(self.course) as gradebook:
            row = gradebook.find_grade("essay", "shapes", ASSIGNMENT, self.work_of(student))
            row.manual_score, row.needs_manual_grade = mark, mark is None
            gradebook.db.commit()
        self.model.mark(student, mark)

    @rule(
        deduction=st.sampled_from([2, 1]), criterion=st.sampled_from(["Says nothing of why.", None])
    )
    def edit_the_rubric(self, deduction, criterion):
        self.model.deduction = deduction
        self.write_source(criterion)

    @rule(then=THEN)
    def edit_the_test(self, then):
        self.model.wanted = 3 - self.model.wanted
        self.write_source()
        self.carry_on(then)

    @rule(student=STUDENTS, points=st.sampled_from([1, -20, "excused", 0]), drop=st.integers(0, 1))
    def adjust(self, student, points, drop):
        self.model.adjustments[student], self.model.drop_lowest = points, drop
        rows = "".join(f"{s},shapes,{p}\n" for s, p in self.model.adjustments.items())
        (self.root / "adjustments.csv").write_text(f"student,assignment,points\n{rows}")
        (self.root / "nbgrader_config.py").write_text(f"{SETTINGS}c.Term.drop_lowest = {drop}")

    @rule(so_far=st.booleans())
    def export(self, so_far):
        rows = "".join(f"{s.title()},{user},{s},\n" for s, user in CANVAS_IDS.items())
        template, out = self.root / "canvas.csv", self.root / "upload.csv"
        template.write_text(f"Student,ID,SIS Login ID,shapes (2)\nPoints Possible,,,10\n{rows}")
        said(export, self.course, ASSIGNMENT, "canvas", out, template, so_far=so_far)
        sent = {row[2]: float(row[3]) for row in [*csv.reader(out.read_text().splitlines())][2:]}
        going = [student for student in QUIZ if self.model.may_go_out(student, so_far)]
        assert sent == {student: self.model.score(student) for student in going}

    @precondition(graded)
    @rule(so_far=st.booleans())
    def publish(self, so_far):
        said(publish, self.course, ASSIGNMENT, yes=True, overwrite=True, so_far=so_far)
        model = self.model
        for student in model.roster:
            is_collected = model.in_lms[student] == model.collected[student]
            if is_collected and model.may_go_out(student, so_far):
                self.in_canvas[student] = model.score(student)
            assert self.canvas.seen_by(CANVAS_IDS[student])[0] == self.in_canvas.get(student)

    @rule()
    def back_up(self):
        content = (self.root / "gradebook.db").read_bytes()
        self.backup = content, deepcopy((self.model.runs, self.model.by_hand, self.model.days_late))

    @precondition(lambda self: len(self.model.roster) == len(QUIZ))
    @rule(then=st.sampled_from(["collect", "grade"]))
    def restore_and_collect_again(self, then):
        (self.root / "gradebook.db").write_bytes(self.backup[0])
        self.model.runs, self.model.by_hand, self.model.days_late = deepcopy(self.backup[1])
        self.model.note_times()  # of what lies in submitted/
        self.carry_on(then)

    @invariant()
    def every_view_agrees(self):
        course, model, out = self.course, self.model, self.root / "marks.csv"
        scores = {student: model.score(student) for student in self.graded()}

        said(export, course, ASSIGNMENT, "json", out)
        listed = {each["student"]: each for each in json.loads(out.read_text())}
        assert {
            s: each["score"] for s, each in listed.items() if each["score"] is not None
        } == scores
        assert {s: not listed[s]["held_back"] for s in scores} == {
            student: model.may_go_out(student) for student in scores
        }

        said(term.export, course, "json", out)
        totals = {
            t["student"]: None if t["held_back"] else t["total"]
            for t in json.loads(out.read_text())
        }
        assert totals == pytest.approx({student: model.total(student) for student in QUIZ})

        with nbgrader_gradebook(course) as gradebook:
            submissions = gradebook.assignment_submissions(ASSIGNMENT)
            in_tables = {s.student_id: s.score - s.late_submission_penalty for s in submissions}
            plugin = CsvExport(to=str(out), assignment=[ASSIGNMENT])
            plugin._trait_values["parent"] = SimpleNamespace(coursedir=course.directory)
            plugin.export(gradebook)
        exported = {
            r["student_id"]: float(r["score"]) for r in csv.DictReader(out.read_text().splitlines())
        }
        assert exported == pytest.approx(dict.fromkeys(exported, 0) | scores)
        # nbgrader's tables hold a team's work once, with only the slip days that all have left.
        works = {
            self.work_of(s): model.earned(s, 0) if s in model.team else scores[s] for s in scores
        }
        assert in_tables == pytest.approx(dict.fromkeys(in_tables, 0) | works)
        if not scores:
            return

        said(report, course, ASSIGNMENT)
        pages = course.path("feedback").glob(f"*/{ASSIGNMENT}/shapes.html")
        total = re.compile(r'class="total"><strong>(.*?)<')
        assert {p.parts[-3]: float(total.search(p.read_text())[1]) for p in pages} == scores
        student = self.graded()[next(self.numbers) % len(scores)]
        assert f": {scores[student]:g} of 10 " in said(history, course, ASSIGNMENT, student)
        assert self.on_the_page(self.opening(student))["score"] == model.essay_mark(student)


def test_every_view_agrees_with_the_model_after_each_step(tmp_path, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("perclib.grading.grade.run_jobs", run_here)
    start, weeks = at_the_start(tmp_path / "start"), count()
    run_state_machine_as_test(
        lambda: Week(shutil.copytree(start, tmp_path / f"week-{next(weeks)}")),
        settings=settings(
            derandomize=True,
            max_examples=int(os.environ.get("PERCLIB_WEEKS", 4)),
            stateful_step_count=20,
            phases=[Phase.generate],
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
