"""Tells whose each file is where no LMS named it: a notebook, a zip or a folder a student."""

import re
from dataclasses import replace

from perclib.course.folder import TIMESTAMP_FILE, Course
from perclib.lms.file_names import COPY, Parts, is_notebook, is_zip, lesson_of, stem
from perclib.lms.uploads import BY_FILE_NAME, EXCHANGE_TIME, OTHER_ASSIGNMENT, Download, Upload
from perclib.students.identity import Person


def named_after_students(download: Download, course: Course, assignment: str) -> list[Upload]:
    """Takes what is left of a top file's or folder's name, less the title, for a student's id."""
    files = download.files
    notebooks = [path.name for path in course.notebooks(assignment)]
    others = set(course.assignments()) - {assignment}
    titles = sorted([assignment, *map(stem, notebooks)], key=len, reverse=True)
    title = rf"(?i)(?<![^\W_])(?:{'|'.join(map(re.escape, titles))})(?![^\W_])"
    depth = _wrappers([file.parts for file in files if is_notebook(file.parts[-1])], title)
    paths = [(file, file.parts[depth:]) for file in files if file.parts[depth:]]

    with_work = {parts[0] for _, parts in paths if is_notebook(parts[-1]) or is_zip(parts[0])}
    labels = {top: _label(top, title) for top in {parts[0] for _, parts in paths if parts[1:]}}
    labels |= {top: _label(top, title) for top in with_work}
    # "Alex Kim (1)" beside "Alex Kim" may be another student. Alone, it was downloaded twice.
    firsts = [COPY.sub("", label) for label in set(labels.values())]
    labels = {
        top: first if firsts.count(first := COPY.sub("", label)) == 1 else label
        for top, label in labels.items()
    }
    known = {label for label in labels.values() if COPY.sub("", label)}

    uploads, times = [], {}
    for file, (top, *below) in paths:
        label, parts = labels.get(top, ""), tuple(below) or (top,)
        if top not in labels:
            label, parts = _helper_of(top, known)
        elif not below and (named := re.search(title, stem(top))):
            parts = (
                (lesson_of(f"{named[0]}.ipynb", notebooks) or top,) if is_notebook(top) else parts
            )
        if label not in known:
            continue
        # nbgrader's own layout, STUDENT/ASSIGNMENT/, in which the exchange writes the time.
        if not any(map(is_zip, file.parts[depth:])):
            if parts[0] in others and parts[1:]:
                file = replace(file, left_out=OTHER_ASSIGNMENT)
            elif parts == (assignment, TIMESTAMP_FILE) and file.digest:
                times[label] = download.first_line(file)
                file = replace(file, left_out=EXCHANGE_TIME)
        uploads.append(Upload(file, f"{BY_FILE_NAME} {label}", Person(label, {"id": label}), parts))
    return [replace(upload, time=times.get(upload.person.name)) for upload in uploads]


def _wrappers(notebooks: list[Parts], title: str) -> int:
    """How many folders stand round the whole class. One student's own folder is not among them."""
    depth = 0
    while len({parts[depth] for parts in notebooks}) == 1 and all(
        p[depth + 1 :] for p in notebooks
    ):
        inside = {COPY.sub("", _label(parts[depth + 1], title)) for parts in notebooks}
        deeper = {_label(part, title) for parts in notebooks for part in parts[depth + 2 :]}
        if "" in inside and (len(inside) <= 2 and not any(deeper)):
            break
        depth += 1
    return depth


def _label(name: str, title: str) -> str:
    """What is left of a name without the lesson's title."""
    label, titles = re.subn(title, "", stem(name))
    label = label.strip(" _-.")
    # In "lesson-1" the number counts copies; in "1001-lesson" and "lesson-1001" it is a student.
    return "" if titles and re.fullmatch(rf"{title}-\d", stem(name)) else label


def _helper_of(name: str, labels: set[str]) -> tuple[str, Parts]:
    """Whose a loose file is, and its own name, as for jdoe_helper.py beside jdoe.ipynb."""
    for gap in reversed(list(re.finditer(r"[ _-]+", name))):
        if name[: gap.start()] in labels:
            return name[: gap.start()], (name[gap.end() :],)
    return "", (name,)
