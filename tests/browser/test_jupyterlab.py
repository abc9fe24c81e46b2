"""A student's evening with lesson 1, in JupyterLab."""

import shutil

import pytest

from tests.tiny import REPOSITORY

expect = pytest.importorskip("playwright.sync_api").expect

NOTEBOOK = "jupyterapp.shell.currentWidget"


class Lesson:
    def __init__(self, page):
        self.page = page

    def go_to(self, cell_id):
        self.page.evaluate(
            f"""async id => {{
                const notebook = {NOTEBOOK}.content;
                notebook.activeCellIndex = notebook.widgets.findIndex(c => c.model.id === id);
                await notebook.scrollToItem(notebook.activeCellIndex, "center");
            }}""",
            cell_id,
        )
        return self.page.locator(".jp-Notebook .jp-Cell.jp-mod-active")

    def run(self, cell_id):
        """The cell's output."""
        cell = self.go_to(cell_id)
        self.page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
        return cell.locator(".jp-OutputArea").first

    def answer(self, name, line):
        """Type over the last line of the exercise's cell, and run it."""
        self.go_to(f"answer-{name}").locator(".cm-line").last.click()
        for key in ("Control+End", "Shift+Home"):
            self.page.keyboard.press(key)
        self.page.keyboard.insert_text(line)
        self.run(f"answer-{name}")


def test_answer_check_slide_and_validate(page, jupyter_lab, tmp_path):
    work = shutil.copytree(REPOSITORY / "release" / "01-perceptron", tmp_path / "work")
    page.goto(jupyter_lab(work).url("lab/tree/perceptron.ipynb"))
    page.wait_for_function(
        f"window.{NOTEBOOK.replace('.', '?.')}?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    lesson = Lesson(page)
    for cell_id in ("perckit", "imports", "make-data", "make-split", "answer-weighted_sum"):
        lesson.run(cell_id)

    expect(lesson.run("test-weighted_sum")).to_contain_text("not attempted yet")
    lesson.answer("weighted_sum", "return X @ w")
    verdict = lesson.run("test-weighted_sum")
    expect(verdict).to_contain_text("weighted_sum: not yet")
    expect(verdict).to_contain_text("do not depend on b")
    expect(verdict).not_to_contain_text("Traceback")
    page.screenshot(path=tmp_path / "not-yet.png")
    lesson.answer("weighted_sum", "return X @ w + b")
    expect(lesson.run("test-weighted_sum")).to_contain_text("weighted_sum: right")

    expect(lesson.run("show-drag")).to_contain_text("This cell waits for evaluate")
    lesson.answer("evaluate", "return np.mean((weighted_sum(X, w, b) >= 0) != (y > 0))")
    widget = lesson.run("show-drag")
    expect(widget.get_by_alt_text("w = (1, 1), b = 0:")).to_be_visible()
    widget.get_by_role("slider").first.press("ArrowRight")
    expect(widget.get_by_alt_text("w = (1.05, 1), b = 0:")).to_be_visible()
    page.screenshot(path=tmp_path / "widget.png")

    page.get_by_role("button", name="Validate").click()
    failures = page.locator(".jp-Dialog")
    expect(failures).to_contain_text('check("train")')
    expect(failures).not_to_contain_text('check("weighted_sum")')
    page.screenshot(path=tmp_path / "validate.png")
