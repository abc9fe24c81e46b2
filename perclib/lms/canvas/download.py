"""How Canvas names the files of its download."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from perclib.lms.file_names import Parts, is_notebook, is_zip
from perclib.lms.uploads import Download, File, Upload, labelled
from perclib.students.identity import Person, spellings

NAME = "Canvas"
_FILE = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_LABEL = (
    r"(?:(?:(?P<late_anon>LATE)_)?anon_(?P<anon>[A-Za-z0-9]{{5}})"
    r"|(?P<name>{name})(?P<late>_LATE)?_(?P<id>[1-9]\d*)){file}"
)
LABEL = re.compile(_LABEL.format(name="[^A-Z ]*?", file=_FILE))
# Canvas takes the underscores from round a number within a name, but not before one that ends it.
NUMBERED_LABEL = re.compile(_LABEL.format(name=r"[^A-Z ]*?_\d+", file=_FILE))
NUMBERED_GROUP = re.compile(r".*(?:team|gro?u?p+[aeo]?|groep|[eé]quip[eo]|pair|project|lab)_\d+")
MOST_GROUPS = 999


def uploads(download: Download) -> list[Upload]:
    files, people = download.files, download.people
    read = [
        [_upload(file, each, parts[bool(found["file"]) :]) for each in readings(found[0])]
        for file, found, parts in labelled(files, LABEL)
    ]
    sure = [first for first, *others in read if not others]
    users = {person.ids["lms_user"]: person for person in people if "lms_user" in person.ids}
    found_in_all = [_likelier(a, b[0], sure, users) if b else a for a, *b in read]
    return found_in_all if _really_canvas(found_in_all, files) else []


def readings(name: str) -> list[re.Match[str]]:
    """The ways to parse a file's name: two, if its first number may end a group's name."""
    if not (first := LABEL.fullmatch(name)):
        return []
    second = None if first["anon"] or first["late"] else NUMBERED_LABEL.fullmatch(name)
    fits = second and second["name"] == f"{first['name']}_{first['id']}"
    return [first, second] if second and fits else [first]


def sender_in(label: re.Match[str]) -> Person:
    if label["anon"]:
        return Person("", {"anonymous": label["anon"]})
    return Person(label["name"], {"lms_user": label["id"]})


def sender_of(person: Person) -> str:
    anonymous = person.ids.get("anonymous")
    return f"{NAME} anon {anonymous}" if anonymous else f"{NAME} {person.ids['lms_user']}"


def _upload(file: File, found: re.Match[str], below: Parts) -> Upload:
    person = sender_in(found)
    order = int(found["attachment"]) if found["attachment"] else None
    late = bool(found["late"] or found["late_anon"])
    parts = (found["file"] or found["entry"], *below)
    return Upload(file, sender_of(person), person, parts, order, late=late, by_file=True)


def _likelier(
    student: Upload, group: Upload, sure: Sequence[Upload], users: dict[str, Person]
) -> Upload:
    """Picks one reading of a_1_15_904_x: user 1's 904_x, or user 15's x for the group a_1."""

    def user(upload: Upload) -> Person | None:
        return users.get(upload.person.ids["lms_user"])

    def named_so(upload: Upload) -> bool:
        person = user(upload)
        return person is not None and bool(spellings(person) & spellings(upload.person))

    def met_before(upload: Upload) -> bool:
        return any(each.person == upload.person for each in sure)

    def is_a_groups(upload: Upload) -> bool:
        return upload is group and bool(NUMBERED_GROUP.fullmatch(group.person.name))

    def is_a_users(upload: Upload) -> bool:
        return upload is student and int(student.person.ids["lms_user"]) > MOST_GROUPS

    def fits_in(upload: Upload) -> bool:
        """The files of one assignment are numbered close together."""
        gaps = (math.log(upload.order / each.order) for each in sure if each.order and upload.order)
        return any(abs(gap) < 0.1 for gap in gaps)

    for evidence in (named_so, met_before, is_a_groups, user, is_a_users, fits_in):
        if bool(evidence(student)) != bool(evidence(group)):
            return student if evidence(student) else group
    first, second = (each.person.ids["lms_user"] for each in (student, group))
    reason = (
        f"it may be user {first}'s or user {second}'s. Give Canvas's gradebook as --roster, "
        "or rename it to start with the student's name and id"
    )
    return replace(student, file=replace(student.file, left_out=reason), sender="")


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
