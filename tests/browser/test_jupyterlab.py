"""A student's evening with lesson 1, in JupyterLab."""

import json
import os
import shutil

import pytest

from perclib.course.folder import write_files
from tests.browser.axe import THEMES, serious_findings
from tests.browser.conftest import PATIENCE
from tests.tiny import REPOSITORY

expect = pytest.importorskip("playwright.sync_api").expect

NOTEBOOK = "window.lesson"  # JupyterLab's object for the one that was opened last
# What a lesson puts on the page. The editors and toolbars around it are JupyterLab's.
OURS = {"include": [".jp-Notebook .jp-RenderedMarkdown", ".jp-Notebook .jp-OutputArea-output"]}
# Lessons 2 to 5 take minutes to run, so they are examined as saved unless this is set.
RUN_EVERY_LESSON = bool(os.environ.get("PERCLIB_RUN_EVERY_LESSON"))
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false"},  # its question would cover a cell
}


@pytest.fixture(scope="module")
def page(browser, jupyter_lab, tmp_path_factory):
    """JupyterLab as a student's zip starts it, but with every cell on the page at once.

    It takes long to load, so the tests share it. Each opens notebooks that no other does.
    """
    folder = tmp_path_factory.mktemp("student")
    for name, values in SETTINGS.items():
        file = f"settings/@jupyterlab/{name}.jupyterlab-settings"
        write_files(folder, {file: json.dumps(values).encode()})
    work = shutil.copytree(REPOSITORY / "solutions", folder / "work")
    shutil.copytree(REPOSITORY / "release" / "01-perceptron", work / "blank")
    server = jupyter_lab(work, "perckit.start", JUPYTERLAB_SETTINGS_DIR=str(folder / "settings"))
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.goto(server.url("lab"))
        # Its animation would be drawn at each change of theme, and costs more than the change.
        page.add_style_tag(content="#jupyterlab-splash {display: none}")
        page.wait_for_function("window.jupyterapp", polling=100)
        finish(page, "jupyterapp.restored")
        yield page


def finish(page, promise):
    """Wait for a promise, which Playwright by itself would do for ever."""
    late = f"new Promise((_, fail) => setTimeout(fail, {PATIENCE * 1000}, 'no reply in time'))"
    page.evaluate(f"Promise.race([{promise}, {late}]).then(() => null)")


class Lesson:
    """A notebook, opened in place of the one before."""

    def __init__(self, page, path, kernel=True):
        self.page = page
        page.keyboard.press("Escape")  # closes any dialog
        finish(page, f"{NOTEBOOK}?.sessionContext.shutdown().then(() => {NOTEBOOK}.dispose())")
        options = {"path": path, "kernelPreference": {"shouldStart": kernel, "canStart": kernel}}
        opening = f"jupyterapp.commands.execute('docmanager:open', {json.dumps(options)})"
        finish(page, f"{opening}.then(opened => ({NOTEBOOK} = opened).revealed)")
        if kernel:
            self.wait_until_idle()

    def wait_until_idle(self):
        kernel = f"{NOTEBOOK}.sessionContext.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'", polling=100)

    def command(self, name, **arguments):
        finish(self.page, f"jupyterapp.commands.execute({name!r}, {json.dumps(arguments)})")

    def findings(self, context=OURS):
        """In both themes. The present one goes first, since a change takes seconds."""
        found, body = [], self.page.locator("body")
        is_light = body.get_attribute("data-jp-theme-light") == "true"
        themes = ("Light", "Dark") if is_light else ("Dark", "Light")
        for theme, rules in zip(themes, THEMES.values(), strict=True):
            self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
            expect(body).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
            expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
            found += [
                f"{theme}, {line}" for line in serious_findings(self.page, context, only=rules)
            ]
        return found

    def go_to(self, cell_id):
        cells = f"{NOTEBOOK}.content"
        index = f"{cells}.widgets.findIndex(cell => cell.model.id === {cell_id!r})"
        finish(self.page, f"{cells}.scrollToItem({cells}.activeCellIndex = {index}, 'center')")
        return self.page.locator(".jp-Notebook .jp-Cell.jp-mod-active")

    def run(self, cell_id):
        """The cell's output."""
        cell = self.go_to(cell_id)
        self.command("notebook:run-cell")
        return cell.locator(".jp-OutputArea").first

    def answer(self, name, line):
        """Type over the last line of the exercise's cell, and run it."""
        self.go_to(f"answer-{name}").locator(".cm-line").last.click()
        for key in ("Control+End", "Shift+Home"):
            self.page.keyboard.press(key)
        self.page.keyboard.insert_text(line)
        self.run(f"answer-{name}")


def test_answer_check_slide_and_validate(page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 900})
    lesson = Lesson(page, "blank/perceptron.ipynb")
    for cell_id in ("perckit", "imports", "make-data", "make-split", "answer-weighted_sum"):
        lesson.run(cell_id)

    expect(lesson.run("test-weighted_sum")).to_contain_text("not attempted yet")
    lesson.answer("weighted_sum", "return X @ w")
    expect(lesson.go_to("answer-weighted_sum").locator(".cm-lineNumbers")).to_be_visible()
    verdict = lesson.run("test-weighted_sum")
    expect(verdict).to_contain_text("weighted_sum: not yet")
    expect(verdict).to_contain_text("do not depend on b")
    expect(verdict).not_to_contain_text("Traceback")
    verdict.locator("summary").first.focus()
    for key in ("Space", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(verdict.get_by_text("Your variables after this")).to_be_visible()
    page.screenshot(path=tmp_path / "not-yet.png")
    assert lesson.findings() == []
    lesson.answer("weighted_sum", "return X @ w + b")
    expect(lesson.run("test-weighted_sum")).to_contain_text("weighted_sum: right")

    expect(lesson.run("show-drag")).to_contain_text("This cell waits for evaluate")
    lesson.answer("evaluate", "return np.mean((weighted_sum(X, w, b) >= 0) != (y > 0))")
    widget = lesson.run("show-drag")
    expect(widget.get_by_role("img", name="w = (1, 1), b = 0:")).to_be_visible()
    widget.get_by_role("slider", name="w₁").press("ArrowRight")
    expect(widget.get_by_role("img", name="w = (1.05, 1), b = 0:")).to_be_visible()
    widget.get_by_role("spinbutton", name="b, typed").fill("0.33")
    page.keyboard.press("Enter")
    expect(widget.get_by_role("img", name="w = (1.05, 1), b = 0.33:")).to_be_visible()
    page.screenshot(path=tmp_path / "widget.png")

    lesson.command("docmanager:save")
    standing = lesson.run("standing")
    expect(standing).to_contain_text("Exercises: 2 of 6 pass")
    expect(standing).to_contain_text("Question 5: still blank")

    page.get_by_role("button", name="Validate").click()
    failures = page.locator(".jp-Dialog")
    expect(failures).to_contain_text('check("train")')
    expect(failures).not_to_contain_text('check("weighted_sum")')
    page.screenshot(path=tmp_path / "validate.png")


def test_play_pause_and_come_back(page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 590})
    lesson = Lesson(page, "01-perceptron/perceptron.ipynb")
    lesson.command("notebook:run-all-cells")
    expect(page.locator(".perckit-panel")).to_have_count(3)
    assert lesson.findings() == []

    widget = lesson.run("show-training")
    step = widget.get_by_role("spinbutton", name="step")
    widget.get_by_role("button", name="Previous mistake").press("Enter")
    widget.get_by_role("button", name="Previous mistake").press("Enter")
    expect(widget.get_by_role("img", name="Epoch 1, row 1:")).to_be_visible()
    widget.get_by_role("button", name="Next mistake").press("Space")
    expect(widget.get_by_role("img", name="a mistake, so an update")).to_be_visible()
    page.screenshot(path=tmp_path / "replay.png")

    # Running the cell again ends the player: the kernel hears no more from it.
    step.fill("200")
    step.press("Enter")
    widget.get_by_role("button", name="Play").press("Enter")
    page.wait_for_function("step => step.value > 202", arg=step.element_handle())
    expect(lesson.run("show-training").get_by_role("button", name="Play")).to_be_visible()
    lesson.wait_until_idle()
    page.evaluate(
        f"""() => {NOTEBOOK}.sessionContext.session.kernel.anyMessage.connect(
            (_, {{direction, msg}}) =>
                window.sent ||= direction === "send" && msg.header.msg_type === "comm_msg")"""
    )
    page.wait_for_timeout(1500)
    assert not page.evaluate("window.sent")

    lesson.command("docmanager:save")
    lesson = Lesson(page, "01-perceptron/perceptron.ipynb")
    reopened = lesson.go_to("show-training")
    expect(reopened.get_by_role("img", name="a mistake, so an update")).to_be_visible()
    expect(reopened.get_by_text("Run All Above Selected Cell")).to_be_visible()
    expect(reopened.get_by_text("model not found")).to_be_attached()
    expect(reopened.get_by_text("model not found")).to_be_hidden()
    page.screenshot(path=tmp_path / "reopened.png")

    expect(lesson.run("show-boundary")).to_contain_text("Your answers are safe")
    page.screenshot(path=tmp_path / "forgotten.png")
    lesson.command("notebook:run-all-above")
    expect(lesson.run("show-boundary").get_by_role("img", name="Wrong: 2 of 105")).to_be_visible()


def test_the_other_lessons_are_accessible(page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 590})
    found = []
    for path in sorted(REPOSITORY.glob("solutions/*/*.ipynb"))[1:]:
        lesson = Lesson(page, f"{path.parent.name}/{path.name}", kernel=RUN_EVERY_LESSON)
        if RUN_EVERY_LESSON:
            lesson.command("notebook:run-all-cells")
        expect(page.get_by_role("heading", name="Handing in").first).to_be_attached()
        texts = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "markdown"]
        expect(page.locator(".jp-MarkdownCell .jp-RenderedMarkdown")).to_have_count(len(texts))
        expect(page.locator(".jp-Notebook mjx-container").first).to_be_attached()
        # A picture gets its alt text in JupyterLab only when it is drawn there.
        found += lesson.findings(OURS | {"exclude": [".jp-RenderedImage img"][RUN_EVERY_LESSON:]})
        room = page.locator(".jp-Notebook").bounding_box()["height"]
        for number, panel in enumerate(page.locator(".perckit-panel").all()):
            panel.screenshot(path=tmp_path / f"{path.stem}-{number}.png")
            assert panel.bounding_box()["height"] <= room
    assert found == []
