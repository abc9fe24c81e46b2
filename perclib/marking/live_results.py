"""Keeps the class's results at hand while markers, graders and the instructor change them."""

from collections.abc import Callable

from perclib.course.folder import CONFIG_FILE, Course
from perclib.errors import CourseError
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cell_marks import Rubrics
from perclib.gradebook.cells import GradedCell, source_cells, tests_digest
from perclib.gradebook.facts import Attempt, ClassList, Enrolment, HandMark, RubricVersion
from perclib.gradebook.marks import StudentMarks, by_work

BATCH = 100  # students


class LiveResults:
    """Works out again only the results of those whom a new fact concerns.

    A large class comes in batches at first, so that marking can start at once.
    """

    def __init__(self, gradebook: Gradebook, alias: Callable[[str], str]) -> None:
        self._gradebook, self._alias = gradebook, alias
        self._files = self._instructors_files()
        self._follow_rubrics()
        self._rules, self._entries = gradebook.rules, list(gradebook.facts.entries)
        self.students: dict[str, StudentMarks] = {}
        self.to_come = sorted(gradebook.facts.students(Attempt), key=alias)
        # Each graded piece of work by its alias, in that order, which identifies nobody.
        self.works: dict[str, StudentMarks] = {}
        self._work_out(BATCH)

    def update(self, batches: int = 0) -> None:
        """Takes in what anybody has added to the gradebook, and more of the class."""
        if batches or not self.to_come:  # a large class's first answer does not wait for it
            self._gradebook.take_in_tables()
        self._work_out(batches * BATCH)

    def read_whole_class(self) -> None:
        self.update(len(self.to_come))

    def follow_source(self) -> None:
        """Takes up a change to the instructor's files. One that is half saved stops nobody."""
        gradebook, rules = self._gradebook, self._gradebook.rules
        try:
            if (files := self._instructors_files()) != self._files:
                gradebook.course = Course(gradebook.course.root)
                gradebook.forget_rules()
                self._follow_rubrics()
                self._files = files
        except (CourseError, OSError):
            gradebook.rules = rules

    def _instructors_files(self) -> object:
        """Something that changes whenever they do."""
        course, name = self._gradebook.course, self._gradebook.assignment
        sources = source_cells(course, name)
        settings = course.root / CONFIG_FILE, *course.root.glob("*.csv")
        stamps = [path.stat().st_mtime_ns for path in settings if path.exists()]
        return sources, tests_digest(course, name, sources), stamps

    def _follow_rubrics(self) -> None:
        """Notes each rubric that source/ has changed, so that the formgrader's marks follow too."""
        gradebook = self._gradebook
        for cell in gradebook.rules.cells:
            rubrics = Rubrics(gradebook.facts, cell)
            if rubrics.stored[-1:] not in ([], [rubrics.current]):
                with gradebook.changing(marked_by_rubric(gradebook, cell)):
                    gradebook.add(
                        RubricVersion(cell=cell.path, rubric=rubrics.current, by="source/")
                    )

    def _work_out(self, more: int) -> None:
        gradebook, known = self._gradebook, len(self._entries)
        facts, new = gradebook.facts, gradebook.facts.entries[known:]
        stale, self.to_come = {*self.to_come[:more]}, self.to_come[more:]
        stale.update(entry.student for entry in new)
        if any(entry.kind is RubricVersion for entry in new):
            stale |= facts.students(HandMark)
        if (
            gradebook.rules is not self._rules
            or facts.entries[:known] != self._entries  # a backup has been restored
            or any(entry.kind in (Enrolment, ClassList) for entry in new)
        ):
            stale, self.students, self.to_come = set(facts.students(Attempt)), {}, []
        elif not stale:
            return
        self.students |= {each.student: each for each in gradebook.results(stale)}
        works = by_work(each for each in self.students.values() if each.attempt)
        self.works = dict(sorted((self._alias(name), w) for name, w in works.items() if w.run))
        self._rules, self._entries = gradebook.rules, list(facts.entries)


def marked_by_rubric(gradebook: Gradebook, cell: GradedCell) -> set[str]:
    """Those whose marks a change to the cell's rubric may change."""
    marks = gradebook.facts.of(HandMark, *gradebook.facts.students(HandMark))
    return {mark.student for mark in marks if mark.cell == cell.path and mark.items}
