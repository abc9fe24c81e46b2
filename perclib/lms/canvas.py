"""Canvas, by its files: its download, its gradebook, and the zip for Re-Upload Submissions."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from perclib.course.originals import zipped
from perclib.errors import CourseError
from perclib.gradebook.marks import total
from perclib.lms.file_names import Parts, is_notebook, is_zip
from perclib.lms.interface import Recipient, Sheet, assignments_column
from perclib.lms.roster import Listed, students_in
from perclib.lms.uploads import Download, File, Upload, labelled
from perclib.students.identity import Person, spellings, words
from perclib.students.table import Row, Table, simplified

NAME = "Canvas"
TEMPLATE_MENU = "Grades > Export"
GROUP = f"{NAME} group "  # with its id, the sender of a group's work. Only the API tells the id.

_LABEL = (
    r"(?:(?:(?P<late_anon>LATE)_)?anon_(?P<anon>[A-Za-z0-9]{{5}})"
    r"|(?P<name>{name})(?P<late>_LATE)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
LABEL = re.compile(_LABEL.format(name="[^A-Z ]*?"))
# Canvas takes the underscores from round a number within a name, but not before one that ends it.
NUMBERED_LABEL = re.compile(_LABEL.format(name=r"[^A-Z ]*?_\d+"))
NUMBERED_GROUP = re.compile(r".*(?:team|gro?u?p+[aeo]?|groep|[eé]quip[eo]|pair|project|lab)_\d+")
MOST_GROUPS = 999

POINTS_POSSIBLE = "pointspossible"
COLUMN = re.compile(r"(?P<title>.*?)\s*[(（](?P<id>\d+)[)）]", re.DOTALL)
WHO = "student lastname firstname id sisuserid sisloginid integrationid rootaccount section"
# Excused, or not set this work. A mark in their place would change what Canvas counts.
UNTOUCHABLE = ("ex", "n/a")


def uploads(download: Download) -> list[Upload]:
    read = [
        [_upload(file, each, parts[bool(label["file"]) :]) for each in _readings(label[0])]
        for file, label, parts in labelled(download.files, LABEL)
    ]
    sure = [first for first, *others in read if not others]
    users = {each.ids["lms_user"]: each for each in download.people if "lms_user" in each.ids}
    found = [_likelier(first, more[0], sure, users) if more else first for first, *more in read]
    return [*_with_known_groups(found, download)] if _really_canvas(found, download.files) else []


def _with_known_groups(uploads: Sequence[Upload], download: Download) -> Iterator[Upload]:
    """Gives a group that the API has told of its files, which bear its name and a member's id."""
    senders = {e.group: s for e in download.enrolled for s in e.senders if s.startswith(GROUP)}
    groups = {e.ids["lms_user"]: e.group for e in download.enrolled if "lms_user" in e.ids}
    for upload in uploads:
        group = groups.get(upload.person.ids.get("lms_user", ""), "")
        is_theirs = upload.sender and group in senders and _is_named(Person(group), upload.person)
        yield replace(upload, sender=senders[group]) if is_theirs else upload


def _is_named(person: Person, in_a_file_name: Person) -> bool:
    return bool(spellings(person) & spellings(in_a_file_name))


def _readings(name: str) -> list[re.Match[str]]:
    """The ways to parse a file's name: two, if its first number may end a group's name."""
    if not (first := LABEL.fullmatch(name)):
        return []
    second = None if first["anon"] or first["late"] else NUMBERED_LABEL.fullmatch(name)
    fits = second and second["name"] == f"{first['name']}_{first['id']}"
    return [first, second] if second and fits else [first]


def _person_in(label: re.Match[str]) -> Person:
    if label["anon"]:
        return Person("", {"anonymous": label["anon"]})
    return Person(label["name"], {"lms_user": label["id"]})


def sender_of(person: Person) -> str:
    anonymous = person.ids.get("anonymous")
    return f"{NAME} anon {anonymous}" if anonymous else f"{NAME} {person.ids['lms_user']}"


def _upload(file: File, label: re.Match[str], below: Parts) -> Upload:
    person = _person_in(label)
    order = int(label["attachment"]) if label["attachment"] else None
    late = bool(label["late"] or label["late_anon"])
    parts = (label["file"] or label["entry"], *below)
    return Upload(file, sender_of(person), person, parts, order, late=late, by_file=True)


def _likelier(
    student: Upload, group: Upload, sure: Sequence[Upload], users: Mapping[str, Person]
) -> Upload:
    """Picks one reading of a_1_15_904_x: user 1's 904_x, or user 15's x for the group a_1."""

    def evidence(upload: Upload) -> tuple[bool, ...]:
        """What speaks for a reading, the weightiest first."""
        number = upload.person.ids["lms_user"]
        # The files of one assignment are numbered close together.
        gaps = (math.log(upload.order / each.order) for each in sure if each.order and upload.order)
        return (
            number in users and _is_named(users[number], upload.person),
            any(each.person == upload.person for each in sure),
            upload is group and bool(NUMBERED_GROUP.fullmatch(group.person.name)),
            number in users,
            upload is student and int(number) > MOST_GROUPS,
            any(abs(gap) < 0.1 for gap in gaps),
        )

    if evidence(student) != evidence(group):
        return max(student, group, key=evidence)
    first, second = (each.person.ids["lms_user"] for each in (student, group))
    reason = (
        f"it may be user {first}'s or user {second}'s. Give Canvas's gradebook as --roster, "
        "or rename it to start with the student's name and id"
    )
    return replace(student.leave_out(reason), sender="")


def _really_canvas(uploads: Sequence[Upload], files: Sequence[File]) -> bool:
    """Whether these are Canvas's names, and not students' own, such as amy_2027_3_lesson."""
    names = {(upload.sender, upload.person.name) for upload in uploads if upload.sender}
    folders = {(upload.file.parts[: -len(upload.parts)], upload.sender) for upload in uploads}
    named, all_work = (
        sum(any(is_notebook(part) or is_zip(part) for part in file.parts) for file in group)
        for group in ([upload.file for upload in uploads], files)
    )
    one_name_each = len(names) == len(dict(names))
    a_folder_each = len(folders) == len(dict(folders)) > 1
    return one_name_each and not a_folder_each and 2 * named >= all_work


def roster(table: Table) -> list[Listed] | None:
    maxima = _points_possible(table)
    if table.column("SIS Login ID") is None and maxima is None:
        return None
    students = students_in(table, id_is="lms_user")
    return [each for each in students if each.row is not maxima and not _is_test_student(each)]


def _is_test_student(person: Person) -> bool:
    """Whether Student View made this row: it has no SIS id, and a hash for a login."""
    is_hashed = bool(re.fullmatch(r"[0-9a-f]{40}", person.ids.get("login", "")))
    is_named_so = sorted(words(person.name)) == ["student", "test"]
    return is_named_so or (is_hashed and "sis" not in person.ids)


def sheet(table: Table, assignment: str, heading: str | None) -> Sheet:
    """Where the marks go. Only new ones are kept: Canvas takes any stale cell as a change."""
    if (maxima := _points_possible(table)) is None:
        raise CourseError(f"{table.path.name} has no Points Possible row, as Canvas's export has.")
    marks = assignments_column(table, table.matching(COLUMN), heading or assignment)
    who = [i for i, text in enumerate(table.headings.texts) if simplified(text) in WHO.split()]
    kept = sorted({*who, marks, [*map(simplified, maxima.texts)].index(POINTS_POSSIBLE)})
    return Sheet(marks, lambda _: maxima[marks], UNTOUCHABLE, kept=kept, only_marked_rows=True)


def _points_possible(table: Table) -> Row | None:
    return next((row for row in table.rows if POINTS_POSSIBLE in map(simplified, row.texts)), None)


def feedback(recipient: Recipient) -> dict[str, bytes]:
    """One student's file, if their latest work came in a download as a notebook or a zip.

    Canvas hands it over under the name of the student's own file, so it must be of the same kind.
    A group's goes to every member, and only the name in the download shows that it is a group's.
    """
    marks, author = recipient.marks, recipient.author
    for label in (label for name in recipient.names for label in _readings(name)):
        person, suffix = _person_in(label), (label["file"] or "").casefold().rpartition(".")[2]
        if not author or suffix not in ("ipynb", "zip"):
            continue
        is_named = _is_named(author, person)
        if sender_of(person) not in author.senders and not (author.is_group and is_named):
            continue
        if not (author.enrolled and is_named):
            score = marks.score if marks.score is None else total([marks.score, -marks.adjustment])
            marks = marks.shared or replace(marks, name=person.name, score=score, adjustment=0.0)
        elif marks.student != author.student:
            return {}
        # Canvas takes the first two numbers in a name for the user and the file.
        who = f"anon_{label['anon']}" if label["anon"] else f"feedback_{label['id']}"
        pack = zipped if suffix == "zip" else _as_a_notebook
        return {f"{who}_{label['attachment']}_feedback.{suffix}": pack(recipient.pages(marks))}
    return {}


def _as_a_notebook(pages: Mapping[str, bytes]) -> bytes:
    cells = [
        new_code_cell(
            "# Your feedback is below. Do not run this cell: that would clear it.",
            outputs=[new_output("display_data", {"text/html": page.decode()})],
        )
        for page in pages.values()
    ]
    kernel = {"name": "python3", "display_name": "Python 3"}  # or Jupyter asks for one
    text: str = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    return text.encode()
