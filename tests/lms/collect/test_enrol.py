"""No roster, and no later download, splits one student or merges two."""

import shutil

import pytest

from perclib.gradebook.opening import read_term
from perclib.gradebook.reasons import NAMESAKES
from perclib.lms.collect.command import collect
from tests.lms.tools import CANVAS, MOODLE, enter, marks_of, notebook, unpacked
from tests.tiny import nbgrader_gradebook

A, B = map(notebook, "AB")
KIMS = {
    "Alex Kim_501_assignsubmission_file/lesson.ipynb": A,
    "Alex Kim_502_assignsubmission_file/lesson.ipynb": B,
}
SIMPLE = "id,name,email\n001,Alex Kim,akim@example.org\n002,Alex Kim,akim2@example.org\n"


def handed_in(course, assignment="hw"):
    return {s: marks.status != "missing" for s, marks in marks_of(course, assignment).items()}


@pytest.mark.parametrize("rosters", [(CANVAS, None), (None, CANVAS), (CANVAS, CANVAS)])
def test_a_canvas_roster_may_come_with_any_download(course, hand_in, rosters):
    hand_in({"kimalex_11_1_lesson.ipynb": A}, rosters[0])
    hand_in({"kimalex_11_1_lesson.ipynb": A, "kimalex_12_2_lesson.ipynb": B}, rosters[1])
    assert handed_in(course) == {"11": True, "12": True, "13": False}
    with nbgrader_gradebook(course) as gradebook:
        student = gradebook.find_student("11")
        assert (student.first_name, student.last_name) == ("Alex", "Kim")


def test_a_worksheet_that_comes_later_keeps_the_ids(course, hand_in):
    hand_in(KIMS)
    hand_in(KIMS, MOODLE)
    assert handed_in(course) == {"alex-kim-501": True, "alex-kim-502": True, "jnunez": False}


def test_a_shared_name_is_never_guessed_until_a_better_roster_tells(course, hand_in, capsys):
    hand_in(KIMS, SIMPLE)
    assert f"{NAMESAKES.text.rstrip('.')} (2)" in capsys.readouterr().err
    assert [s for s, has_work in handed_in(course).items() if not has_work] == ["001", "002"]
    assert "cannot be told whose" in marks_of(course)["001"].notes[0]

    hand_in(KIMS, MOODLE)
    assert handed_in(course) == {"alex-kim-501": True, "alex-kim-502": True, "jnunez": False}
    assert marks_of(course)["alex-kim-502"].ids["id"] == "002"
    assert marks_of(course, "hw2").keys() == marks_of(course).keys()


def test_a_name_that_only_one_has_is_matched_and_noted(course, hand_in):
    roster = "ID;Last name;First name\n001;Núñez;José Luis\n002;Lee;Amy\n003;Lee;May\n"
    hand_in({"nunezjoseluis_11_1_lesson.ipynb": A, "leemay_12_2_lesson.ipynb": B}, roster)
    assert handed_in(course) == {"001": True, "002": False, "003": True}
    assert "Matched to the roster by name alone." in marks_of(course)["001"].notes


def test_a_namesake_in_a_second_download_is_someone_else(hand_in):
    first, second = ({name: content} for name, content in KIMS.items())
    hand_in(first, "id,name\n001,Alex Kim\n")
    assert hand_in(second) == {"001": {"lesson.ipynb": A}, "alex-kim-502": {"lesson.ipynb": B}}


def test_a_namesake_with_another_id_is_someone_else(course, hand_in):
    files = {"leeamy_11_1_lesson.ipynb": A, "kimalex_99_2_lesson.ipynb": B}
    hand_in(files, "id,name\n11,Amy Lee\n12,Alex Kim\n")
    assert handed_in(course) == {"11": True, "12": False, "99": True}


def test_a_canvas_id_that_is_anothers_student_number_misleads_nobody(hand_in):
    files = {"leeamy_2_1_lesson.ipynb": A, "kimalex_1_2_lesson.ipynb": B}
    placed = hand_in(files, "id,name\n1,Amy Lee\n2,Alex Kim\n")
    assert placed == {"1": {"lesson.ipynb": A}, "2": {"lesson.ipynb": B}}


@pytest.mark.parametrize("label", ["akim2", "AKIM2", "00072", "72"])
def test_work_sent_by_email_finds_its_student_by_any_id(hand_in, label):
    hand_in({"kimalex_12_1_lesson.ipynb": A}, CANVAS)
    assert hand_in({f"{label}.ipynb": B}) == {"12": {"lesson.ipynb": B}}


def test_the_class_carries_over_to_the_next_assignment(course, hand_in):
    hand_in(KIMS, MOODLE)
    hand_in({"José Núñez_901_assignsubmission_file/lesson.ipynb": A}, assignment="hw2")
    assert handed_in(course, "hw2") == {"akim": False, "akim2": False, "jnunez": True}
    sheet = MOODLE.replace("503", "901").replace(" 50", " 90").replace('901","Alex', '903","Alex')
    placed = hand_in(
        {"Alex Kim_902_assignsubmission_file/lesson.ipynb": B},
        sheet.replace('"No submission",,100.00,Yes,-', "Submitted,,100.00,Yes,2027-03-05 12:00"),
        assignment="hw2",
    )
    assert placed.keys() == {"akim2", "jnunez"}


def test_moodles_numbers_mean_nothing_in_another_assignment(course, hand_in):
    hand_in(KIMS)
    hand_in({"Bo Li_501_assignsubmission_file/lesson.ipynb": A}, assignment="hw2")
    assert handed_in(course, "hw2") == {"bo-li-501": True}


def test_a_student_whom_nbgrader_knows_keeps_their_id(course, hand_in):
    with nbgrader_gradebook(course) as gradebook:
        gradebook.add_student("akim", first_name="Alexandra", last_name="Kim")
    unpacked(course.path("submitted", "akim", "hw"), {"lesson.ipynb": A})
    assert hand_in({"kimalex_11_1_lesson.ipynb": B}, CANVAS) == {"akim": {"lesson.ipynb": B}}
    with nbgrader_gradebook(course) as gradebook:
        assert gradebook.find_student("akim").first_name == "Alexandra"


def test_ids_from_a_roster_are_made_safe(course, hand_in):
    hand_in({"amy.ipynb": A}, "id\namy\n../up\na*\na?\n.hidden\n{x}+[y]\nNUL\n")
    assert marks_of(course).keys() == {"amy", "up", "a", "a-2", "hidden", "x-y", "NUL-2"}


def test_a_new_roster_drops_only_those_without_work(course, hand_in, capsys):
    hand_in({"amy.ipynb": A}, "id\namy\nbob\ncy\n")
    hand_in({"amy.ipynb": A}, "id\ncy\n")
    assert "or now under another id (1): bob" in capsys.readouterr().err
    assert handed_in(course) == {"amy": True, "cy": False}
    hand_in({"amy.ipynb": A}, "id\namy\nbob\ncy\n")
    assert handed_in(course) == {"amy": True, "bob": False, "cy": False}


def test_last_weeks_worksheet_serves_as_a_roster_without_its_numbers(course, hand_in):
    placed = hand_in({"José Núñez_901_assignsubmission_file/lesson.ipynb": A}, MOODLE)
    assert placed == {"jnunez": {"lesson.ipynb": A}}
    assert handed_in(course) == {"akim": False, "akim2": False, "jnunez": True}


def test_a_roster_of_names_alone_keeps_its_ids_when_it_comes_again(course, hand_in):
    for _ in range(2):
        hand_in({"Amy Lee.ipynb": A}, "name\nAmy Lee\nLi Wang\nWang Li\n")
        assert handed_in(course) == {"amy-lee": True, "li-wang": False, "wang-li": False}


def held(course):
    return {s for s, m in marks_of(course).items() if any(r.kind == "whose" for r in m.reasons)}


def test_a_stray_file_matched_by_name_waits_but_an_lmss_does_not(course, hand_in):
    roster = "id,name\n1,Amy Lee\n2,Bo Li\n"
    hand_in({"Bo Li_501_assignsubmission_file/l.ipynb": B}, roster)
    for work in (B, A):
        assert hand_in({"Amy Lee.ipynb": work}, roster).keys() == {"1", "2"}
        assert held(course) == {"1"}
    hand_in({"1.ipynb": A})
    assert not held(course)


def test_so_does_one_whose_roster_comes_later(course, hand_in):
    hand_in({"Amy Lee.ipynb": A})
    hand_in({"Amy Lee.ipynb": A}, "email,name\nal@example.org,Amy Lee\n")
    assert held(course) == {"Amy-Lee"}


@pytest.mark.parametrize("name", ["Bo Li", "Bo Lee"])
def test_a_renumbered_roster_leaves_work_with_its_author(course, hand_in, name):
    files = {"Amy Lee_501_assignsubmission_file/l.ipynb": A}
    hand_in(files, f"id,name\n1,Amy Lee\n2,{name}\n")
    hand_in(files, f"id,name\n1,{name}\n2,Amy Lee\n")
    found = [(m.name, m.ids["id"], m.status != "missing") for m in marks_of(course).values()]
    assert found == [("Amy Lee", "2", True), (name, "1", False)]


def test_an_id_that_passes_to_a_stranger_takes_no_mark_along_unasked(course, hand_in):
    for name, waiting in (("Amy Lee", set()), ("Bo Li", {"1"}), ("Amy Lee", set())):
        hand_in({"1.ipynb": A}, f"id,name\n1,{name}\n")
        assert held(course) == waiting


def test_ids_that_are_swapped_and_swapped_back_leave_no_review(course, hand_in):
    roster = "id,name\n{},Amy Lee\n{},Bo Li\n".format
    hand_in({"1.ipynb": A, "2.ipynb": B}, roster(1, 2))
    for ids, waiting in (("21", {"1", "2"}), ("21", {"1", "2"}), ("12", set())):
        (path := course.root / "roster.csv").write_text(roster(*ids))
        collect(course, "hw", roster=path)
        assert held(course) == waiting


def test_the_strangers_of_a_wrong_download_go_with_it(course, hand_in):
    enter(course, *hand_in(KIMS, SIMPLE))
    for folder in (course.root / "collected", course.path("submitted")):
        shutil.rmtree(folder)
    hand_in({"001.ipynb": A})
    assert handed_in(course) == {"001": True, "002": False}
    assert [total.student for total in read_term(course).totals] == ["001", "002"]
    assert not marks_of(course)["002"].notes


def test_a_move_to_a_team_with_no_work_is_no_final_zero(course, hand_in, capsys):
    roster = "id,team\namy,Red\nbo,{}\n".format
    hand_in({"amy.ipynb": A}, roster("Red"), groups="team")
    enter(course, "amy", essay=4)
    hand_in({"amy.ipynb": A}, roster("Blue"))
    assert "The groups stay as they were" in capsys.readouterr().err
    for team, waiting in (("Blue", {"bo"}), ("Red", set()), ("Blue", {"bo"})):
        hand_in({"amy.ipynb": A}, roster(team), groups="team")
        assert {t.student for t in read_term(course).totals if not t.may_go_out()} == waiting
    assert "A new roster has left them without work" in capsys.readouterr().err
    unpacked(course.root, {"adjustments.csv": "student,assignment,points\nbo,hw,0"})
    assert all(total.may_go_out() for total in read_term(course).totals)


@pytest.mark.parametrize("team", ["Blue", "-"])
def test_nor_is_the_move_of_the_teammate_who_handed_in(course, hand_in, team):
    roster = "id,team\namy,{}\nbo,Red\n".format
    hand_in({"amy.ipynb": A}, roster("Red"), groups="team")
    enter(course, "amy", essay=4)
    for given, waiting in ((team, {"amy", "bo"}), ("Red", set())):
        hand_in({"amy.ipynb": A}, roster(given), groups="team")
        assert {t.student for t in read_term(course).totals if not t.may_go_out()} == waiting


def test_nor_does_a_student_who_changes_teams(course, hand_in):
    roster = "id,team\namy,Red\nbo,{}\ncy,Blue\n".format
    for team, waiting in (("Red", set()), ("Blue", {"bo", "cy"}), ("Red", set())):
        hand_in({"amy.ipynb": A, "cy.ipynb": B}, roster(team), groups="team")
        assert held(course) == waiting
