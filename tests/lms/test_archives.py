"""A download that escapes or is too large is refused, and leaves nothing behind."""

import io
import os
import re
import stat
import sys
import zipfile

import pytest

from perclib.errors import CourseError
from perclib.lms import archives
from perclib.lms.collect.command import collect
from tests.lms.tools import files_in, marks_of, notebook, submitted, unpacked, zipped
from tests.tiny import run

GOOD = {"amy_1_1_lesson.ipynb": notebook("A")}


def link(target):
    info = zipfile.ZipInfo("work/link")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({info: target, "work/lesson.ipynb": notebook("B")})


def claiming(size, count):
    """Small, but its list of files claims sizes as a bomb's does."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(count):
            archive.writestr(f"bob_2_{number + 2}_lesson.ipynb", "0")
            archive.infolist()[-1].file_size = size
    return buffer.getvalue()


def nested(depth):
    return zipped({"lesson.ipynb": "0"} if depth == 0 else {"a.zip": nested(depth - 1)})


BAD = {
    "parent": (zipped(GOOD | {"../out.ipynb": "0"}), "leaves its folder"),
    "backslashes": (zipped(GOOD | {"a\\..\\..\\out.ipynb": "0"}), "leaves its folder"),
    "absolute": (zipped(GOOD | {"/out.ipynb": "0"}), "leaves its folder"),
    "drive": (zipped(GOOD | {"C:\\out.ipynb": "0"}), "leaves its folder"),
    "link": (link("../../course/source"), "leaves its folder"),
    "one huge file": (claiming(2**40, 1), "limit of 512 MB"),
    "many large files": (claiming(2**27, 10), "limit of 512 MB"),
    "nested": (nested(5), "deeper than the limit"),
    "cut short": (zipped(GOOD)[:-30], "damaged"),
    "corrupt": (zipped(GOOD)[:60] + b"\0" * 9 + zipped(GOOD)[69:], "damaged"),
    "no zip": (b"<html>Please log in</html>", "not a zip"),
}


def assert_refused(course, download, reason):
    before = files_in(course.root.parent)
    with pytest.raises(CourseError, match=reason):
        collect(course, "hw", download)
    assert files_in(course.root.parent) == before
    assert not course.path("submitted").exists()


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_download_is_refused_whole(course, tmp_path, kind):
    archive, reason = BAD[kind]
    (tmp_path / "d.zip").write_bytes(archive)
    assert_refused(course, tmp_path / "d.zip", reason)


@pytest.mark.parametrize("kind", BAD)
def test_a_students_bad_zip_costs_only_that_student(course, hand_in, kind):
    archive, reason = BAD[kind]
    placed = hand_in(GOOD | {"bob_2_2_work.zip": archive})
    assert placed == {"1": {"lesson.ipynb": notebook("A")}, "2": {}}
    assert reason in " ".join(marks_of(course)["2"].notes)


def test_a_link_out_of_a_folder_is_refused_and_one_within_is_listed(course, tmp_path, capsys):
    folder = unpacked(tmp_path / "download", GOOD)
    (folder / "bob_2_2_lesson.ipynb").symlink_to(course.notebooks("hw")[0])
    assert_refused(course, folder, "leaves its folder")
    (folder / "bob_2_2_lesson.ipynb").unlink()
    (folder / "bob_2_2_lesson.ipynb").symlink_to("amy_1_1_lesson.ipynb")
    collect(course, "hw", folder)
    assert submitted(course)["2"] == {}
    assert "Left out (1): bob_2_2_lesson.ipynb\n    Why: a link." in capsys.readouterr().err


def test_too_many_files_are_refused(course, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "DOWNLOAD", archives.Limit(files=10, size=2**30))
    files = {f"{number}.ipynb": "0" for number in range(11)}
    (tmp_path / "d.zip").write_bytes(zipped(files))
    assert_refused(course, tmp_path / "d.zip", "limit of 10 files")
    assert_refused(course, unpacked(tmp_path / "folder", files), "limit of 10 files")


UNDER_A_CAP = """
import resource, sqlite3, sys
import psutil
from perclib.cli import main

main(["collect", "hw", "none"])  # loads what the command needs
cap = psutil.Process().memory_info().vms + int(sys.argv[1])
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
print(*(main(["collect", "hw", download]) for download in sys.argv[2:]))
"""
ROOM = 64 * 2**20  # beyond what the imports take


def listing(count):
    """A zip whose list of files names its one file `count` times."""
    archive = zipped({"a": ""})
    start, end = archive.index(b"PK\1\2"), archive.index(b"PK\5\6")
    index = archive[start:end] * count
    size = len(index).to_bytes(4, "little")
    return archive[:start] + index + archive[end : end + 12] + size + archive[end + 16 :]


def understating(archive):
    """Its one file claims a single byte."""
    size = archive.rindex(b"PK\1\2") + 24
    return archive[:size] + (1).to_bytes(4, "little") + archive[size + 4 :]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_refusals_and_a_large_file_fit_under_a_cap_on_memory(course, tmp_path):
    large = zipped({"amy.ipynb": bytes(ROOM + 2**20)})
    refused = {
        **BAD,
        "understating": (understating(large), "damaged"),
        "many files": (listing(50_001), "limit of 50,000 files"),
        "very many files": (listing(300_000), "limit of 50,000 files"),
        "endless list": (listing(1_000_000), "list of files"),
    }
    downloads = {name: archive for name, (archive, _) in refused.items()} | {"large": large}
    unpacked(tmp_path, downloads)
    paths = [tmp_path / name for name in downloads]
    env = os.environ | {"MALLOC_ARENA_MAX": "1"}  # or a thread may reserve all the room
    result = run("python", "-c", UNDER_A_CAP, str(ROOM), *paths, cwd=course.root, env=env)
    assert result.stdout.endswith("1 " * len(refused) + "0\n"), result.stderr
    for name, (_, reason) in refused.items():
        assert re.search(f"collect: {name} is refused: .*{reason}", result.stderr)
    assert files_in(course.path("submitted")).keys() == {"amy/hw/lesson.ipynb"}


def test_one_file_past_the_limit_is_listed(course, hand_in, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 1000)
    assert hand_in(GOOD | {"amy_1_2_film.mp4": "0" * 1001})["1"].keys() == {"lesson.ipynb"}
    assert "film.mp4 was left out: larger than" in " ".join(marks_of(course)["1"].notes)
