"""The marking page, by keyboard alone."""

import pytest

from perclib.grading.grade import grade
from perclib.marking.links import INSTRUCTOR
from tests.browser.axe import serious_findings_in_both_themes
from tests.browser.conftest import PATIENCE
from tests.grading.classroom import ASSIGNMENT, entered_by_hand
from tests.marking import conftest
from tests.marking.team import AREA, MARKERS, WRITTEN, hand_in, marks_of, status_of
from tests.report.marked import TAGS
from tests.tiny import nbgrader_gradebook

expect = pytest.importorskip("playwright.sync_api").expect
graded, course = conftest.graded, conftest.course
site, stopped_site = conftest.site, conftest.stopped_site


@pytest.fixture
def visit(browser):
    """Opens a link in a new tab. No tab may raise an error, or ask another server for anything."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(PATIENCE * 1000)
    # On a busy machine the page would give up on a request, and rightly drop the keys behind it.
    context.add_init_script("AbortSignal.timeout = () => new AbortController().signal")
    # The page's one interval, for a test to run when it likes.
    context.add_init_script("setInterval = (tick) => void (window.renewHold = tick)")
    problems = []

    def visit(link):
        tab = context.new_page()
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("request", lambda asked: asked.url.startswith(link) or problems.append(asked.url))
        tab.goto(link)
        expect(tab.locator("#answer-pane")).to_be_focused()
        return tab

    yield visit
    context.close()
    assert problems == []


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def until_idle(tab):
    """Until every key and click so far has had its effect."""
    expect(tab.locator("main")).not_to_have_attribute("aria-busy", "true")


def activate(tab, control):
    """With Tab and Enter."""
    expect(control).to_be_visible()
    element = control.element_handle()
    for _ in range(60):
        if element.evaluate("control => control === document.activeElement"):
            return press(tab, "Enter")
        press(tab, "Tab")
    pytest.fail(f"Tab never reaches {control}")


def button(tab, name):
    return tab.get_by_role("button", name=name)


def go_to(tab, site, student):
    label = f"#{site.ids[student][:5]}"
    press(tab, "l")
    expect(tab.locator("#answers")).to_be_focused()
    activate(tab, tab.locator("#answers table").get_by_role("button", name=label))
    expect(tab.locator("#answer-pane")).to_be_focused()


def stored(tab, course, student="short"):
    until_idle(tab)
    expect(tab.locator("#saving")).to_have_text("Saved")
    return entered_by_hand(course, student)


def test_four_markers_share_a_question_at_two_keys_an_answer(visit, site, course):
    tabs = [visit(site.url(name)) for name in (INSTRUCTOR, *MARKERS)]
    assert len({tab.locator("#answer-title").inner_text() for tab in tabs}) == 4
    for part in ("#asked", "#model math", "#items li:last-child", "#answer", "#comment"):
        expect(tabs[0].locator(part)).to_be_in_viewport(ratio=1)
    expect(tabs[0].locator("[aria-pressed=true]")).to_have_count(0)
    # With no pause for the server. Once nothing is left, the keys do nothing.
    for _ in range(3):
        for tab in tabs:
            press(tab, "2", "Enter")
    for tab in tabs:
        expect(tab.locator("#answers")).to_be_visible()
    assert {marks_of(course)[student].score for student in WRITTEN} == {2}
    assert set(site.tab().call("team")["questions"][0]["markers"]) == {INSTRUCTOR, *MARKERS}


def test_the_other_keys(visit, site, course):
    tab = visit(site.url("Marker A"))
    go_to(tab, site, "short")
    press(tab, "m", "3", "0", "Enter")
    expect(tab.locator("#typed-error")).to_contain_text("from 0 to 3")
    press(tab, "1", ",", "5", "Escape", "c", "N", "o", "1", "Escape")
    assert stored(tab, course) == (1.5, "No1")
    press(tab, "u")
    expect(tab.locator("#comment")).to_have_value("")
    assert stored(tab, course) == (1.5, None)

    press(tab, "i")
    expect(tab.get_by_label("Points")).to_be_focused()
    press(tab, "0", ",", "5", "Tab", "Tab", "H", "m", "Enter")
    expect(tab.locator(".item")).to_have_count(4)
    press(tab, "1", "2", "4")  # "full marks" gives way to a deduction
    expect(tab.locator("#told")).to_contain_text("Say why.")
    assert stored(tab, course) == (1.5, None)

    go_to(tab, site, "twin-1" if site.ids["twin-1"] < site.ids["twin-2"] else "twin-2")
    press(tab, "s")
    assert stored(tab, course, "twin-2") == (1.5, None)
    press(tab, "Enter", "u")
    expect(tab.locator("#notices")).to_contain_text("2 answers that are identical")
    expect(tab.locator("#score")).to_have_text("– / 3")
    assert stored(tab, course, "twin-2") == (None, None)

    press(tab, "a")
    expect(tab.get_by_role("dialog")).to_be_visible()
    press(tab, "Enter")
    expect(tab.locator("#notices")).not_to_contain_text("identical")
    press(tab, "ArrowLeft", "n")
    expect(tab.locator("#notices")).to_contain_text("Marker A asks about Question")
    expect(tab.locator("#answer-title")).to_contain_text("twin-")


# Each request waits until `window.ready()` settles.
SLOW_SERVER = """() => {
  const prompt = fetch;
  window.fetch = (...all) => ready().then(() => prompt(...all));
}"""
AFTER_THE_LAST_KEY = "const typed = new Promise(go => window.go = go); window.ready = () => typed"
AFTER_A_KEY_OR_TWO = "go = () => {}; ready = () => new Promise(done => setTimeout(done, 100))"


@pytest.mark.parametrize(
    ("pause", "server"), [(0, AFTER_THE_LAST_KEY), (50, AFTER_A_KEY_OR_TWO)], ids=["stuck", "slow"]
)
def test_no_key_is_lost_while_the_server_is_slow(visit, site, course, pause, server):
    tab = visit(site.url("Marker A"))
    tab.evaluate(f"() => {{{server}}}")
    tab.evaluate(SLOW_SERVER)
    keys = [
        *("m", *"1.5", "Enter"),
        *("m", *"2.5", "Escape", "c", *"Sum 12", "Backspace", "Control+Enter"),
        *("i", *"2", "Tab", *"Ask", "Enter", "4", "Enter"),
        *("a", *"Is 1 ok", "Enter"),
    ]
    for key in keys:
        tab.keyboard.press(key, delay=pause)
    press(tab, "l")
    tab.evaluate("go()")
    expect(tab.locator("#answers")).to_be_visible()
    rows = [row for row in site.tab().call("answers")["rows"] if row["by"] == "Marker A"]
    given = {(row["score"], row["choice"]["comment"], row["choice"]["query"][-7:]) for row in rows}
    assert given == {(1.5, "", ""), (2.5, "Sum 1", ""), (1, "", ""), (None, "", "Is 1 ok")}


def test_a_late_renewal_does_not_let_go_of_the_next_answer(visit, site):
    tab, late = visit(site.url("Marker A")), []
    first = tab.locator("#answer-title").inner_text()
    tab.route("**/api/hold", lambda route: late.append(route))
    with tab.expect_request("**/api/hold"):
        tab.evaluate("renewHold()")
    press(tab, "Enter")
    tab.evaluate("fetch('api/overview', {method: 'POST', body: '{}'}).then(() => {})")
    with tab.expect_response("**/api/hold"):
        late[0].continue_()
    expect(tab.locator("#answer-title")).not_to_have_text(first)
    (held,) = (row for row in site.tab().call("answers")["rows"] if row["heldBy"])
    assert tab.locator("#answer-title").inner_text() == f"Answer {held['label']}"


def test_a_clash_asks_whose_mark_stands(visit, site, course):
    tab, other = visit(site.url()), site.tab("Marker B")
    go_to(tab, site, "short")
    for choice, theirs, stands in [("Keep theirs", 0.5, 0.5), ("Replace with mine", 1, 2)]:
        other.save(other.open("short"), typed=theirs)
        press(tab, "2")
        expect(tab.get_by_role("alertdialog")).to_contain_text("by Marker B")
        press(tab, "Enter")  # meant for the page
        assert entered_by_hand(course, "short")[0] == theirs
        activate(tab, button(tab, choice))
        expect(tab.locator("#score")).to_have_text(f"{stands} / 3")
        assert stored(tab, course)[0] == stands


def test_the_instructors_own_mark_settles_a_query_and_extra_credit_shows(visit, site, course):
    with nbgrader_gradebook(course) as gradebook:
        gradebook.find_grade("question-why", "shapes", ASSIGNMENT, "short").extra_credit = 1
        gradebook.db.commit()
    marker = site.tab("Marker A")
    marker.save(marker.open("short"), items=[2], query="Is this enough?")
    tab = visit(site.url())
    press(tab, "r")
    button(tab, "Is this enough?").click()
    until_idle(tab)
    expect(tab.locator(".detail")).to_contain_text("Is this enough?")
    tab.get_by_label("Mark by hand for Question").fill("3")
    press(tab, "Tab")
    expect(tab.locator("#total")).to_have_text("Total 4 / 7")
    assert status_of(course, "short") == "graded"
    go_to(tab, site, "short")
    expect(tab.locator("#score")).to_have_text("3 / 3 +1 extra credit")


def test_k_gives_a_changed_answer_its_earlier_mark(visit, site, course):
    marker = site.tab("Marker A")
    marker.save(marker.open("short"), items=[2])
    hand_in(course, "short", "It doubles, I think.")
    grade(course, ASSIGNMENT, jobs=1)
    tab = visit(site.url())
    go_to(tab, site, "short")
    expect(tab.locator("#notices")).to_contain_text("Give it 2 again")
    expect(tab.locator("#score")).to_have_text("– / 3")
    press(tab, "k")
    assert (stored(tab, course)[0], status_of(course, "short")) == (2, "graded")


def test_a_failed_save_is_plain_to_see_and_outlasts_the_tab(visit, stopped_site, course):
    site = stopped_site
    with site.serving():
        tab = visit(site.url())
        go_to(tab, site, "short")
    press(tab, "2", "Enter")
    expect(tab.locator("#alarm")).to_contain_text("NOT SAVED")
    until_idle(tab)  # or Enter may yet find the server back, and go on
    expect(tab.locator("#answer")).to_have_text("It doubles.")
    with site.serving():
        assert stored(tab, course) == (2, None)
        expect(tab.locator("#alarm")).to_be_hidden()
    press(tab, "c", "O", "K")
    expect(tab.locator("#alarm")).to_contain_text("NOT SAVED")
    tab.close()
    assert entered_by_hand(course, "short") == (2, None)
    with site.serving():
        assert stored(visit(site.url()), course) == (2, "OK")


def test_every_view_is_accessible_and_runs_no_students_script(visit, site, course):
    def check():
        assert serious_findings_in_both_themes(tab) == []
        assert tab.title() != "ran" and tab.locator("[onerror], main script").count() == 0

    other = site.tab("Marker A")
    other.save(other.open("near-1"), items=[1], comment=TAGS)
    other.save(other.open("near-2"), items=[2])
    tab = visit(site.url())
    go_to(tab, site, "formula")
    expect(tab.locator("#answer mfrac")).to_be_visible()
    expect(tab.locator("#answer img")).to_have_js_property("naturalWidth", 1)
    press(tab, "2")
    check()
    go_to(tab, site, "playful")
    press(tab, "w")
    expect(tab.locator("#work")).to_contain_text("def area")
    expect(tab.locator("#answer")).to_contain_text(TAGS)
    check()
    for key, words in [("l", "different marks (1)"), ("t", "mean 2.50"), ("r", "truncated")]:
        press(tab, key)
        expect(tab.locator(".sheet:visible")).to_contain_text(words)
        check()

    activate(tab, tab.get_by_label("Mark by hand for area"))
    tab.keyboard.type("0,5")
    button(tab, "Clear").hover()
    tab.mouse.down()  # which saves the mark
    expect(tab.locator("#total")).to_contain_text("Total 0.5")
    tab.mouse.up()
    expect(tab.locator("#reviews")).to_contain_text("Nothing is waiting for review")
    assert marks_of(course, AREA)["cut-short"].score == 0.5
    press(tab, "?")
    expect(tab.get_by_role("dialog")).to_be_visible()
    check()
