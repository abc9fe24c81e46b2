"""Fetches an assignment's class and latest attempts, as if from a download and a roster."""

import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Literal

from perclib.course.folder import write_files
from perclib.lms.archives import MAX_FILE_BYTES, TOO_LARGE, unpack
from perclib.lms.canvas import GROUP, NAME, sender_of
from perclib.lms.canvas_api.client import AT_ONCE, Api, RequestFailed
from perclib.lms.canvas_api.endpoints import CanvasAssignment, CanvasSubmission
from perclib.lms.file_names import MAX_NAME_BYTES
from perclib.lms.roster import HandIn, Listed
from perclib.lms.uploads import File, Upload
from perclib.students.identity import Person
from perclib.terminal import progress


def class_rows(canvas: CanvasAssignment) -> list[Listed]:
    """A roster's row for each of `canvas.submissions`, with its time, due date and group."""
    names, rows = _group_names(canvas.submissions), []
    in_groups = bool(canvas.settings.get("group_category_id") or names)
    for each in canvas.submissions:
        state: Literal["handed-in", "withdrawn"] = "handed-in" if each.time else "withdrawn"
        said = HandIn(NAME, state, each.time, each.late, each.due)
        group = names.get(each.key, "") if in_groups else None
        rows.append(replace(each.student, hand_in=said, group=group, lms_group=in_groups))
    return rows


def _group_names(submissions: Sequence[CanvasSubmission]) -> dict[str, str]:
    """For all who share their group's latest work. One who has left keeps what they handed in."""
    members = defaultdict(list)
    for submission in submissions:
        if submission.group_id:  # with no work too, or a withdrawal would not reach the group
            members[submission.group_id].append(submission)
    names = {number: own[0].group.get("name") for number, own in members.items()}
    found: dict[str, str] = {}
    for number, own in members.items():
        latest = max(own, key=lambda submission: submission.time or "")
        name = names[number] or str(number)
        name += f" ({number})" if list(names.values()).count(name) > 1 else ""
        found |= {each.key: name for each in own if each.work == latest.work}
    return found


def fetch(canvas: CanvasAssignment, store: Path) -> tuple[list[Upload], list[str]]:
    """The files, with their contents in `store`, and whose could not be fetched and why."""
    work, fetched = {}, store / "fetched"
    for n, (each, row) in enumerate(zip(canvas.submissions, class_rows(canvas), strict=True)):
        sender = f"{GROUP}{each.group_id}" if row.group else sender_of(row)
        owner = Upload(File(()), sender, Person(row.name, row.ids), (), group=row.group or "")
        if each.time:
            # Anonymous ids may differ only in letter case, and folders may not.
            work[f"{sender} ({n})" if each.is_anonymous and not row.group else sender] = each, owner
    too_large: list[File] = []
    failed = []

    def download(folder: str) -> None:
        submission, owner = work[folder]
        try:
            too_large.extend(_download(canvas.api, submission, fetched / folder))
        except RequestFailed as error:
            shutil.rmtree(fetched / folder)
            failed.append(f"{owner.group or owner.person.describe()}: {error}")

    fetched.mkdir()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(progress(pool.map(download, work), "Downloading", len(work)))
    uploads = []
    for file in too_large + unpack(fetched, store):
        folder, number, *parts = file.parts
        upload = replace(work[folder][1], file=file, parts=tuple(parts), by_file=True)
        uploads.append(replace(upload, order=int(number) or None))
    return uploads, failed


def _download(api: Api, submission: CanvasSubmission, folder: Path) -> list[File]:
    """Saves each file in a folder named after its id. Returns those that are too large."""
    too_large = []
    for attachment in submission.attachments:
        name = re.sub(r"[/\\\0]|^\.+$", "_", attachment["display_name"] or attachment["filename"])
        name = name.encode()[-MAX_NAME_BYTES + 1 :].decode(errors="ignore")
        (own := folder / str(int(attachment["id"]))).mkdir(parents=True, exist_ok=True)
        if (attachment.get("size") or 0) > MAX_FILE_BYTES:
            too_large.append(File((folder.name, own.name, name), left_out=TOO_LARGE))
        else:
            api.download(attachment["url"], own / name, MAX_FILE_BYTES)
    if not submission.attachments:
        write_files(folder, {"0/text.html": submission.text.encode()})
    return too_large
