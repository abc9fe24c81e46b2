"""Says what became of every file of a download, and whom the instructor should look at."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from perclib.gradebook.attempts import in_order, with_files
from perclib.gradebook.book import Gradebook
from perclib.gradebook.facts import Attempt
from perclib.gradebook.marks import StudentMarks
from perclib.lms.file_names import is_notebook
from perclib.lms.uploads import NO_LOSS, File, Upload
from perclib.students.identity import label
from perclib.terminal import some_of

LISTING_FILE = "files.txt"
# The kinds of reason that `collect` can give rise to.
KINDS = {"not-collected", "draft", "withdrawn", "matching", "whose", "unclaimed"}
KINDS |= {"several-versions", "no-zone"}


def left_out_of(files: Iterable[File], uploads: Sequence[Upload]) -> list[File]:
    """The files that are not to be placed, each with the reason."""
    owned = {upload.file.parts for upload in uploads}
    nobodys = [
        replace(file, left_out=file.left_out or "its name does not say whose it is")
        for file in files
        if file.parts not in owned
    ]
    return nobodys + [upload.file for upload in uploads if upload.file.left_out]


def listing(
    left_out: Iterable[File], work: Mapping[str, Sequence[Attempt]], gradebook: Gradebook
) -> str:
    """The text of files.txt, which says what became of each file."""
    fates = {"/".join(file.parts): f"left out: {file.left_out}" for file in left_out}
    for student, own in work.items():
        placed = _placed(gradebook, student)
        for each in own:
            fate = f"does not count, and is kept as attempts/{student}/{each.folder}"
            if placed and placed.digest == each.digest:
                fate = f"placed as {student}/{gradebook.assignment}"
            fates |= {path: f"{fate}/{name}" for name, path in each.files.items()}
    return "".join(sorted(f"{path}\n    {fate}\n" for path, fate in fates.items()))


def _placed(gradebook: Gradebook, student: str) -> Attempt | None:
    return next(reversed(with_files(in_order(gradebook.facts.of(Attempt, student)))), None)


def on_files(left_out: Iterable[File]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for file in left_out:
        by_reason[file.left_out].append("/".join(file.parts))
    for reason, names in by_reason.items():
        shown = some_of(names, 3 if reason in NO_LOSS else 50)
        yield f"Left out ({len(names)}): {shown}\n    Why: {reason}."


def on_students(gradebook: Gradebook, work: Mapping[str, Sequence[Attempt]]) -> Iterator[str]:
    """Warnings that name students. `work` has this download's attempts, by student."""
    named, entries = defaultdict(list), gradebook.facts.enrolled
    for marks in gradebook.results():
        headings = [each.text.rstrip(".") for each in marks.reasons if each.kind in KINDS]
        if marks.status == "missing" and not headings:
            headings.append("On the roster, but missing")
        if marks.attempt and marks.attempt.folder:
            headings += _on_the_attempt(marks, marks.attempt, work.get(marks.work, ()))
        own, author = entries.get(marks.student), entries.get(marks.work)
        if own and own.unread_due:
            headings.append(
                "A due date or extension in the LMS cannot be read; set it in c.Deadlines"
            )
        if own and author and own is not author and author.is_group:
            if _placed(gradebook, own.student):
                headings.append(
                    "Handed in alone, but the group's work counts; to replace that, name the "
                    "notebook after the group"
                )
            if any(sender.endswith(" group ") for sender in author.senders):
                headings.append("In no group, so the LMS has them share its default group's work")
        for heading in headings:
            named[heading].append(label(marks.student, marks.name))
    yield from (f"{heading} ({len(names)}): {some_of(names)}" for heading, names in named.items())


def _on_the_attempt(
    marks: StudentMarks, counted: Attempt, received: Sequence[Attempt]
) -> Iterator[str]:
    if any(each.kind == "attempts" for each in marks.reasons):
        yield "Several attempts, of which the latest counts"
    if received and received[-1].digest != counted.digest:
        yield "This download holds only older work than was collected before, or a draft"
    if not any(map(is_notebook, counted.files)):
        yield "No notebook in the latest attempt"
    if counted.late and not counted.time:
        yield "Flagged late by the LMS, which gives no time"
