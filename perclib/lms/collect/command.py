"""`perclib collect`: an LMS's download into submitted/, with every file accounted for."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.database import sole_writer
from perclib.lms.collect.archives import unpack
from perclib.lms.collect.attempts import screened
from perclib.lms.collect.collection import Collection
from perclib.lms.collect.listing import left_out_of
from perclib.lms.roster import Listed, read_roster
from perclib.students.ledger import collected, read_ledger
from perclib.terminal import say, some_of


def collect(
    course: Course,
    assignment: str,
    download: Path | None = None,
    roster: Path | None = None,
    canvas: str | None = None,
) -> None:
    if download and canvas:
        raise CourseError("Give either a download or --canvas.")
    if not (download or canvas or read_ledger(course, assignment).canvas):
        raise CourseError("Name the download (a zip, a folder or one notebook), or give --canvas.")
    rows = read_roster(roster).students if roster else []
    if download:
        _from_download(course, assignment, download, rows)
    else:
        _from_canvas(course, assignment, canvas, rows)


def _from_canvas(course: Course, assignment: str, address: str | None, rows: list[Listed]) -> None:
    from perclib.lms.canvas.endpoints import CanvasAssignment
    from perclib.lms.canvas.fetch import fetch

    with _collection(course, assignment) as collection:
        canvas = CanvasAssignment(address, collection.ledger)
        fetched = fetch(canvas, collection.store)
        collection.ledger.canvas = canvas.address
        collection.enrol([], rows)
        uploads = [screened(upload) for upload in fetched.uploads]
        say(f"Fetched {canvas.name!r} from Canvas.")
        collection.take("Canvas", uploads, left_out_of([], uploads), fetched.rows)
    if fetched.failed:
        raise CourseError(
            f"The rest is collected, but this work could not be fetched. Run this again "
            f"({len(fetched.failed)}): {some_of(fetched.failed)}"
        )


def _from_download(course: Course, assignment: str, download: Path, rows: list[Listed]) -> None:
    if not download.exists():
        raise CourseError(f"There is no zip, folder or notebook {download}.")
    for own in (course.path("submitted"), collected(course), course.private):
        if own.resolve().is_relative_to(download.resolve()):
            raise CourseError(f"{download} holds the course's own work. Name the download itself.")
    with _collection(course, assignment) as collection:
        collection.take(*collection.sort_out(unpack(download, collection.store), rows), rows)


@contextmanager
def _collection(course: Course, assignment: str) -> Iterator[Collection]:
    store = course.private / "collecting"
    with sole_writer(course) as gradebook:
        # Also what a run that was killed has left.
        shutil.rmtree(store, ignore_errors=True)
        store.mkdir()
        try:
            yield Collection(course, assignment, gradebook, store)
        finally:
            shutil.rmtree(store, ignore_errors=True)
