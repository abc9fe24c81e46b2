"""`perclib collect`: an LMS's download into submitted/, with every file accounted for."""

from pathlib import Path

from perclib.course.folder import Course, scratch_folder
from perclib.errors import CourseError
from perclib.gradebook.book import Gradebook
from perclib.gradebook.opening import for_writing
from perclib.lms.archives import unpack
from perclib.lms.collect.collection import Collection
from perclib.lms.collect.layout import with_name_checked
from perclib.lms.collect.listing import left_out_of
from perclib.lms.collect.place import COLLECTED
from perclib.lms.interface import read_roster
from perclib.lms.roster import Listed
from perclib.terminal import say, some_of


def collect(
    course: Course,
    assignment: str,
    download: Path | None = None,
    roster: Path | None = None,
    canvas: str | None = None,
    groups: str | None = None,
) -> None:
    if download and canvas:
        raise CourseError("Give either a download or --canvas.")
    if groups and not roster:
        raise CourseError("--groups names a column of the roster. Give --roster too.")
    if download:
        _check(course, download)
    _, rows = read_roster(roster, groups) if roster else (None, [])
    scratch = scratch_folder(course.private / "collecting")
    with for_writing(course, assignment) as gradebook, scratch as store:
        collection = Collection(gradebook, store)
        if download:
            collection.take(*collection.recognise(unpack(download, store), rows), rows)
        elif canvas or gradebook.facts.class_list.address:
            _through_the_api(gradebook, collection, canvas, rows)
        elif rows:
            collection.take("", [], [], rows)
        else:
            raise CourseError(
                "Name the download (a zip, a folder or one notebook), or give --canvas."
            )


def _through_the_api(
    gradebook: Gradebook, collection: Collection, address: str | None, rows: list[Listed]
) -> None:
    from perclib.lms.canvas import NAME
    from perclib.lms.canvas_api.endpoints import CanvasAssignment
    from perclib.lms.canvas_api.fetch import class_rows, fetch

    canvas = CanvasAssignment(address, gradebook.facts)
    fetched, failed = fetch(canvas, collection.store)
    collection.enroller.class_list.address = canvas.address
    collection.enroller.enrol([], rows)
    uploads = [with_name_checked(upload) for upload in fetched]
    say(f"Fetched {canvas.name!r} from Canvas.")
    collection.take(NAME, uploads, left_out_of([], uploads), class_rows(canvas))
    if failed:
        raise CourseError(
            f"The rest is collected, but this work could not be fetched. Run this again "
            f"({len(failed)}): {some_of(failed)}"
        )


def _check(course: Course, download: Path) -> None:
    if not download.exists():
        raise CourseError(f"There is no zip, folder or notebook {download}.")
    for own in (course.path("submitted"), course.root / COLLECTED, course.private):
        if own.resolve().is_relative_to(download.resolve()):
            raise CourseError(f"{download} holds the course's own work. Name the download itself.")
