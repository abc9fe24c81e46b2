import pytest

from perclib.report.command import report_term
from tests.browser.axe import serious_findings_in_both_themes
from tests.report.marked import TAGS
from tests.report.week_six import week_six

expect = pytest.importorskip("playwright.sync_api").expect


def test_an_instructor_reads_the_terms_page_in_week_six(page, tmp_path):
    page.goto(report_term(week_six(tmp_path)).as_uri())
    expect(page.locator(".tiles")).to_contain_text("21 written answers to mark")
    box, line = (page.locator(part).nth(2).bounding_box() for part in (".box", ".range"))
    assert (line["x"] - box["x"]) / box["width"] == pytest.approx(0.4, abs=0.01)
    page.get_by_role("link", name="stopped handing in").click()
    expect(page.get_by_role("row", name="Simulated stopped")).to_be_in_viewport()
    expect(page.get_by_role("row", name="Has handed in nothing")).to_contain_text(TAGS)
    lasting = page.locator("tr", has_text="Sides added")
    lasting.get_by_text("1 student").click()
    expect(lasting.get_by_text("Simulated struggles")).to_be_visible()
    expect(page.locator(".effort tbody tr").first).to_contain_text("area 3-prisms 9.0")
    assert serious_findings_in_both_themes(page) == []
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
