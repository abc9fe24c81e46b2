"""A roster reads the same however it was saved."""

import pytest

from perclib.errors import CourseError
from perclib.lms.interface import read_roster
from tests.lms.tools import CANVAS, MOODLE

CLEAN = 'id,name,email\n007,"Núñez, José",jn@example.org\n7,Amy Lee,\n'
STUDENTS = [("Núñez, José", {"id": "007", "email": "jn@example.org"}), ("Amy Lee", {"id": "7"})]
SEMICOLONS = "id;name;email;mark\n007;Núñez, José;jn@example.org;1,5\n7;Amy Lee;;2,5\n"


@pytest.fixture
def read(tmp_path):
    def run(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(student.name, student.ids) for student in read_roster(path)[1]]

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        "sep=;\r\n" + SEMICOLONS.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Class list, spring,\nName,,\n,,\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("id,name,email", " ID , Full Name ,E-Mail"),
        CLEAN.replace("007", '="007"').replace("Lee,", "Lee,N/A"),
        CLEAN.replace("007", "'007").replace("Lee,", "Lee").rstrip(),
        CLEAN + "id,name,email\n7,Amy Lee,\n",
        f"```csv\n{CLEAN}```\n",
        CLEAN + "Total,2,\nPrinted on 5 March\n",
    ],
)
def test_ways_of_saving_do_not_matter(read, content):
    assert read(content) == STUDENTS


def test_canvas_gives_all_its_ids_and_no_row_of_maxima(read):
    first = {"lms_user": "11", "login": "akim", "sis": "00071"}
    assert read(CANVAS)[0] == ("Kim, Alex", first)
    assert len(read(CANVAS)) == 3
    split = (
        "LastName,FirstName,ID,SIS Login ID,Section\n    Points Possible,,,,\nKim,Alex,11,akim,A"
    )
    assert read(split) == [("Alex Kim", {"lms_user": "11", "login": "akim"})]


def test_moodle_is_read_in_any_language(read):
    expected = ("Alex Kim", {"participant": "501", "email": "akim@example.org"})
    assert read(MOODLE)[0] == expected
    japanese = "識別子,氏名,メールアドレス,ステータス,評点,最大評点,最終更新日時\n"
    assert read(japanese + "参加者501,Alex Kim,akim@example.org,提出済み,,100.00,-") == [expected]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Friday, March 5, 2027, 4:59\u202fPM", "2027-03-05 16:59:00"),
        ("Friday, 5 March 2027, 16:59", "2027-03-05 16:59:00"),
        ("2027-03-05 16:59", "2027-03-05 16:59:00"),
        ("05/03/2027 16:59", None),
        ("Friday, 5 March 2027, 12:05 AM", "2027-03-05 00:05:00"),
        ("vendredi 5 mars 2027, 16:59", "2027-03-05 16:59:00"),
        ("viernes, 5 de marzo de 2027, 16:59", "2027-03-05 16:59:00"),
        ("пятница, 5 марта 2027, 16:59", "2027-03-05 16:59:00"),
        ("Cuma, 5 Mart 2027, 4:59 ÖS", "2027-03-05 16:59:00"),
        ("perjantaina 5. maaliskuuta 2027, 16.59", "2027-03-05 16:59:00"),
        ("2027年03月5日 星期五 16:59", "2027-03-05 16:59:00"),
        ("piątek, 5 listopada 2027, 16:59", "2027-11-05 16:59:00"),
        ("utorak, 5. listopada 2027., 16:59", "2027-10-05 16:59:00"),
        ("46451.70764", None),
    ],
)
def test_a_worksheets_time_is_read_or_else_unknown_but_never_guessed(tmp_path, written, time):
    path = tmp_path / "worksheet.csv"
    path.write_text(MOODLE.replace("Friday, 5 March 2027, 4:59 PM", written), "utf-8")
    assert read_roster(path)[1][0].hand_in.time == time


def test_canvass_test_student_is_no_student(read):
    assert read(CANVAS + f'"Student, Test",99,,{"ab12" * 10},A,,,\n') == read(CANVAS)
    assert read(CANVAS + f'"Studierende, Test",99,,{"ab12" * 10},A,,,\n') == read(CANVAS)


def test_a_quote_that_encloses_no_cell_is_part_of_it(read):
    roster = 'name,id,note\n"Bud" Roy,1,\n"Amy,2,"a, b"\n "Li, Bo" ,3,"open\nCy "C" Day,4\n'
    assert [name for name, _ in read(roster)] == ['"Bud" Roy', '"Amy', "Li, Bo", 'Cy "C" Day']


def test_ids_that_look_like_moodles_are_still_ids(read):
    roster = "id,name,tutor,room,group,year\nstu001,Amy Lee,Bo,A,1,2027\n#002,Bo Li,Bo,A,2,2027\n"
    assert read(roster) == [("Amy Lee", {"id": "stu001"}), ("Bo Li", {"id": "#002"})]


def test_blackboard_and_nbgrader_have_their_own_headings(read):
    blackboard = '"Last Name"\t"First Name"\t"Username"\t"Student ID"\n"Kim"\t"Alex"\t"akim"\t"071"'
    assert read(blackboard.encode("utf-16")) == [("Alex Kim", {"login": "akim", "sis": "071"})]
    assert read("id,first_name,last_name\nakim,Alex,Kim") == [("Alex Kim", {"id": "akim"})]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs a row of headings"),
        ("id,name\n", "needs a row of headings"),
        ("007,Amy Lee\n008,Bo Li\n", "no heading that says who"),
        ("id,name\n7,Amy Lee\n7,Bo Li\n", "line 3: '7' is also on line 2"),
        ("name\nAlex Kim\nAlex Kim\n", "also on line 2"),
        ("id,name\n1.23457E+11,Amy Lee\n", "line 2: a spreadsheet has rounded"),
        ("name,id\nLee, Amy,7\n", "line 2: it has more cells"),
        (b"PK\x03\x04...", "Save the table as CSV"),
        (b"\x89PNG\0\0\0", "not text"),
        ("," * 1_000_001, "limit of 1,000,000 cells"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_is_ambiguous_is_named(read, content, cause):
    with pytest.raises(CourseError, match=cause):
        read(content)
