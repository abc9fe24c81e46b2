"""An assignment's class and latest attempts from Canvas, as if from a download and a roster."""

import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from perclib.lms.archives import MAX_FILE_BYTES, TOO_LARGE, unpack
from perclib.lms.canvas.download import NAME, sender_of
from perclib.lms.canvas_api.client import AT_ONCE, RequestFailed
from perclib.lms.canvas_api.endpoints import CanvasAssignment, CanvasSubmission
from perclib.lms.file_names import MAX_NAME_BYTES
from perclib.lms.roster import HandIn, Listed
from perclib.lms.uploads import File, Upload
from perclib.students.identity import Person
from perclib.terminal import progress


@dataclass
class Fetched:
    rows: list[Listed] = field(default_factory=list)
    uploads: list[Upload] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def class_rows(canvas: CanvasAssignment, submissions: Sequence[CanvasSubmission]) -> list[Listed]:
    """A roster's row for each submission, with its time, due date and group."""
    groups, rows = _groups(submissions), []
    in_groups = bool(canvas.settings.get("group_category_id") or groups)
    for each in submissions:
        state: Literal["handed-in", "withdrawn"] = "handed-in" if each.time else "withdrawn"
        said = HandIn(state, each.time, each.due, bool(each.fields.get("late")))
        name = groups[each.key][1] if each.key in groups else "" if in_groups else None
        rows.append(replace(canvas.listed(each), hand_in=said, group=name, lms_group=in_groups))
    return rows


def fetch(canvas: CanvasAssignment, store: Path) -> Fetched:
    submissions = canvas.submissions()
    fetched, groups, work = Fetched(class_rows(canvas, submissions)), _groups(submissions), {}
    for each, row in zip(submissions, fetched.rows, strict=True):
        sender = f"{NAME} group {groups[each.key][0]}" if row.group else sender_of(row)
        if each.time:
            person = Person(row.name, row.ids)
            blank = Upload(File(()), sender, person, (), group=row.group or "", by_file=True)
            work[sender] = each, blank

    def download(sender: str) -> list[Upload]:
        submission, blank = work[sender]
        try:
            return _downloaded(canvas, submission, blank, store / "fetched" / sender)
        except RequestFailed as error:
            fetched.failed.append(f"{blank.group or blank.person.describe()}: {error}")
            return []

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        results = progress(pool.map(download, work), "Downloading", len(work))
        uploads = [upload for result in results for upload in result]
    finally:
        pool.shutdown(cancel_futures=True)

    by_folder = {upload.file.parts[:2]: upload for upload in uploads}
    (store / "fetched").mkdir(exist_ok=True)
    for file in unpack(store / "fetched", store):
        if upload := by_folder.get(file.parts[:2]):
            fetched.uploads.append(replace(upload, file=file, parts=file.parts[2:]))
    fetched.uploads += [upload for upload in uploads if upload.file.left_out]
    return fetched


def _groups(submissions: Sequence[CanvasSubmission]) -> dict[str, tuple[int, str]]:
    """Who shares their group's latest work. One who has left it keeps what they handed in."""
    members = defaultdict(list)
    for submission in submissions:
        if submission.group and submission.time:
            members[submission.group].append(submission)
    names = [name for _, name in members]
    found: dict[str, tuple[int, str]] = {}
    for (number, name), own in members.items():
        latest = max(own, key=lambda submission: submission.time or "")
        group = number, name if names.count(name) == 1 else f"{name} ({number})"
        found |= {each.key: group for each in own if _work(each) == _work(latest)}
    return found


def _work(submission: CanvasSubmission) -> tuple[set[int], str | None]:
    return {file["id"] for file in submission.attachments}, submission.fields.get("body")


def _downloaded(
    canvas: CanvasAssignment, submission: CanvasSubmission, blank: Upload, folder: Path
) -> list[Upload]:
    """Downloads one submission's files, each into a folder named after its id."""
    uploads = []
    for attachment in submission.attachments:
        name = re.sub(
            r"[/\\\0]|^\.+$", "_", attachment.get("display_name") or attachment["filename"]
        )
        path = (
            folder
            / str(int(attachment["id"]))
            / name.encode()[-MAX_NAME_BYTES + 1 :].decode(errors="ignore")
        )
        file = File(path.relative_to(folder.parent).parts)
        if (attachment.get("size") or 0) > MAX_FILE_BYTES:
            file = replace(file, left_out=TOO_LARGE)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            canvas.api.download(attachment["url"], path, MAX_FILE_BYTES)
        uploads.append(replace(blank, file=file, parts=(path.name,), order=int(attachment["id"])))
    if not uploads:
        path = folder / "entry" / "text.html"
        path.parent.mkdir(parents=True)
        path.write_text(
            submission.fields.get("body") or submission.fields.get("url") or "", "utf-8"
        )
        uploads.append(replace(blank, file=File(path.relative_to(folder.parent).parts)))
    return uploads
