"""Marking one question of a simulated class in Chromium: `perclib mark` beside the formgrader.

Run as `python benchmarks/marking.py`. A few submissions are graded, their results are copied to the
rest of the class, and each student gets written answers of their own. Both pages are worked by
keyboard, and each mark is looked for in the gradebook afterwards.
"""

import argparse
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import median, quantiles

import psutil
from large_class import graded_samples, large_class
from nbgrader import api
from playwright.sync_api import Page, sync_playwright
from sqlalchemy import func, select

from perclib.course.folder import Course, put_scripts_on_path
from perclib.terminal import say, show_table

ASSIGNMENT, SAMPLES = "01-perceptron", 6
# From the key to the frame that shows another answer, by the page's own clock.
STOPWATCH = """() => {
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    const stop = () => (window.took = performance.now() - pressed);
    new MutationObserver(() => requestAnimationFrame(stop))
        .observe(document.getElementById("answer"), {childList: true});
}"""
# When the first answer is drawn. Playwright's own waiting looks only twice a second.
FIRST_ANSWER = """new MutationObserver((_, observer) => {
    if (!document.querySelector("#answer .cell")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => (window.drawn = Date.now())));
}).observe(document, {childList: true, subtree: true})"""
FORMGRADER_READY = "window.formgrader?.grades?.loaded && formgrader.comments?.loaded"


@dataclass
class Session:
    page: Page
    ready: float = 0.0  # seconds from the command to the first answer
    waits: list[float] = field(default_factory=list)  # milliseconds for each next answer
    keys: int = 0
    loads: int = 0
    megabytes: float = 0.0

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
        self.keys += len(keys)

    def count_loads(self) -> None:
        self.page.on("load", lambda _: setattr(self, "loads", self.loads + 1))


@contextmanager
def server(course: Course, *command: str) -> Iterator[tuple[psutil.Popen, int]]:
    """`python -m COMMAND`, once it listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    line = [sys.executable, "-m", *command, "--no-browser", f"--port={port}"]
    quiet = subprocess.DEVNULL
    with psutil.Popen(line, cwd=course.root, stdout=subprocess.PIPE, stderr=quiet) as process:
        try:
            while not any(each.status == "LISTEN" for each in process.net_connections()):
                if process.poll() is not None:
                    raise SystemExit(f"{command[0]} did not start.")
                time.sleep(0.05)
            yield process, port
        finally:
            process.terminate()


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def with_perclib(course: Course, page: Page, answers: int) -> Session:
    page.add_init_script(FIRST_ANSWER)
    session, chance, start = Session(page), Random(0), time.time()
    with server(course, "perclib", "mark", ASSIGNMENT) as (process, _):
        page.goto(process.stdout.readline().split()[-1].decode())
        drawn = page.wait_for_function("() => window.drawn", polling=50).json_value()
        session.ready = drawn / 1000 - start
        session.count_loads()
        page.evaluate(STOPWATCH)
        for _ in range(answers):
            page.evaluate("window.took = 0")
            session.press(chance.choice("123"), "Enter")  # so the wait includes the save
            session.waits.append(
                page.wait_for_function("() => window.took", polling=50).json_value()
            )
        page.locator("#progress", has_text="marked").wait_for()  # the whole class has been read
        session.megabytes = peak_megabytes(process)
    return session


def with_formgrader(course: Course, page: Page, answers: int) -> Session:
    with api.Gradebook(course.directory.db_url, course.directory.course_id) as gradebook:
        first = gradebook.db.scalar(select(func.min(api.SubmittedNotebook.__table__.c.id)))
    token = secrets.token_hex()
    options = "--ip=127.0.0.1", "--allow-root", f"--IdentityProvider.token={token}"
    session, start = Session(page), time.perf_counter()
    with server(course, "jupyter_server", *options) as (process, port):
        page.goto(f"http://127.0.0.1:{port}/api/status?token={token}")  # signs in
        page.goto(f"http://127.0.0.1:{port}/formgrader/submissions/{first}/")
        page.wait_for_function(FORMGRADER_READY)
        session.ready = time.perf_counter() - start
        session.count_loads()
        page.locator("#question-boundary").focus()  # the way to the first box is not counted
        for _ in range(answers):
            if not page.evaluate("document.activeElement.id === 'question-boundary'"):
                session.press("Enter")
            session.press("1")
            start = time.perf_counter()
            with page.expect_navigation():
                session.press("Control+.")
            page.wait_for_function(FORMGRADER_READY)
            session.waits.append(1000 * (time.perf_counter() - start))
        session.megabytes = peak_megabytes(process)
    return session


def marked_by_hand(course: Course) -> int:
    with api.Gradebook(course.directory.db_url, course.directory.course_id) as gradebook:
        return int(gradebook.db.scalar(select(func.count(api.Grade.__table__.c.manual_score))))


def compare(course: Course, ours: int, theirs: int) -> None:
    columns = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for run, answers in ((with_perclib, ours), (with_formgrader, theirs)):
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(120_000)
            before, session = marked_by_hand(course), run(course, page, answers)
            page.close()
            if (marked := marked_by_hand(course) - before) < answers:
                raise SystemExit(f"{run.__name__} saved {marked} marks of {answers}.")
            columns.append(
                {
                    "seconds from the command to the first answer": session.ready,
                    "ms to the next answer, median": median(session.waits),
                    "ms to the next answer, 95th percentile": quantiles(session.waits, n=20)[-1],
                    "keys an answer": session.keys / answers,
                    "keys a student": session.keys / marked,
                    "page loads an answer": session.loads / answers,
                    "the server's peak MB": session.megabytes,
                }
            )
    rows = [
        (name, f"{a:.2f}", f"{b:.2f}", f"{b / a:.1f}" if a else "")
        for (name, a), b in zip(columns[0].items(), columns[1].values(), strict=True)
    ]
    show_table(("", "perclib mark", "formgrader", "ratio"), rows)
    say(f"{os.cpu_count()} cores, with a load of {psutil.getloadavg()[0]:.1f}.")


def _copy(file: str, to: str) -> None:
    (os.link if file.endswith(".ipynb") else shutil.copy2)(file, to)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=6000)
    parser.add_argument("--answers", type=int, default=400, help="to mark with perclib")
    parser.add_argument("--peer-answers", type=int, default=5, help="to mark in the formgrader")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the class here, just once")
    options = parser.parse_args()
    put_scripts_on_path()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        samples = graded_samples(folder / "samples", [ASSIGNMENT], SAMPLES)
        course = large_class(samples, folder / "course", [ASSIGNMENT], options.students)
        # Marking changes only the gradebook, so the notebooks need not be copied.
        copy = Course(shutil.copytree(course.root, Path(scratch, "marked"), copy_function=_copy))
        compare(copy, options.answers, options.peer_answers)


if __name__ == "__main__":
    main()
