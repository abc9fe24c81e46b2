"""All feedback pages in one zip, each under the name by which the LMS finds its student."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from functools import partial

from perclib.gradebook.attempts import collected_from
from perclib.gradebook.book import Gradebook
from perclib.gradebook.marks import StudentMarks
from perclib.lms.interface import Lms, Recipient, every_lms, in_own_folder
from perclib.lms.roster import Listed
from perclib.report.command import pages_of
from perclib.report.feedback import Feedback
from perclib.students.identity import label
from perclib.terminal import progress, some_of, warn


def zip_feedback(
    gradebook: Gradebook,
    students: Sequence[StudentMarks],
    lms: Lms | None,
    rows: Mapping[str, Listed],
) -> tuple[bytes, int]:
    """The zip, and how many have a page in it. With no `lms`, it is for the work's own."""
    entries = gradebook.facts.enrolled
    sources = {marks.attempt.source for marks in students if marks.attempt}
    lms = lms or next((each for each in every_lms().values() if each.NAME in sources), None)
    pages = partial(pages_of, feedback=Feedback(gradebook.course, gradebook.assignment))
    buffer, left_out = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for marks in progress(students, "Writing feedback", len(students)):
            attempt = collected_from(lms.NAME, gradebook.facts, marks.work) if lms else None
            names = "/".join(attempt.files.values()).split("/") if attempt else []
            row, author = rows.get(marks.student), entries.get(marks.work)
            recipient = Recipient(marks, row, author, names, pages)
            files = lms.feedback(recipient) if lms else in_own_folder(recipient)
            for name in files.keys() - archive.NameToInfo.keys():
                archive.writestr(name, files[name])
            left_out += [] if files else [label(marks.student, marks.name)]
    if left_out:
        warn(
            "The LMS cannot take their page in the zip, so attach the one that "
            f"`perclib report` writes ({len(left_out)}): {some_of(left_out)}"
        )
    return buffer.getvalue(), len(students) - len(left_out)
