"""Make or correct your copy of each lesson, then open JupyterLab."""

import argparse
import json
import os
import subprocess
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NoReturn

from perckit.start.folders import (
    ORIGINALS,
    POINTER,
    gather_originals,
    home_folder,
    other_folders,
    write_if_changed,
)
from perckit.start.install import InstallError, cause, install
from perckit.start.working_copies import LeftAlone, Lesson, StillOpen, lessons, update_software

CORRECTIONS = "corrections.txt"
HIDDEN_IN_LAB = [ORIGINALS, "perckit", "requirements", "__pycache__"]
# Advice names lines by number. A student's own settings still come first.
LAB_DEFAULTS = {"@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineNumbers": True}}}


def main() -> int:
    options, for_lab = _parser().parse_known_args()
    here = Path.cwd()
    folder = next((each for each in (here, *here.parents[:1]) if (each / ORIGINALS).is_dir()), here)
    others = other_folders(folder)
    home = home_folder(folder, others)
    others = [each for each in (folder, *others) if each != home]
    gather_originals(home, others)
    update_software(home)
    if home != folder:
        told = f"Your work is in {home}, and stays there. What this zip brings is taken there too."
        write_if_changed(folder / POINTER, f"{told}\n".encode(errors="replace"))
        print(told)
    os.chdir(home)
    if options.install:
        _become(install(home), "-m", "perckit.start", *["--no-lab"] * options.no_lab, *for_lab)

    has_news, problems = _update_lessons(home, others)
    if options.no_lab or any(isinstance(problem, StillOpen) for problem in problems):
        return 1 if problems else 0
    _open_lab(home, [f"--LabApp.default_url=/lab/tree/{CORRECTIONS}"] * has_news + for_lab)


def _update_lessons(home: Path, others: list[Path]) -> tuple[bool, list[Exception]]:
    """Returns whether there is news in the corrections file, and what could not be done."""
    news: list[str] = []
    problems: list[Exception] = []
    for lesson in (Lesson(home, name, others) for name in lessons(home)):
        try:
            lesson.update()
        except LeftAlone as problem:
            problems.append(problem)
        except OSError as error:
            problems.append(LeftAlone(f"{lesson.name} could not be brought up to date: {error}"))
        for line in (*lesson.notes, *lesson.corrections):
            print(line)
        news += lesson.corrections
    for each in problems:
        print(each, file=sys.stderr)
        news.append(str(each))
    log = home / CORRECTIONS
    earlier = log.read_text("utf-8", "replace") if log.exists() else ""
    if (entry := "\n".join(news)) and not earlier.partition("\n")[2].startswith(f"{entry}\n"):
        log.write_text(f"{datetime.now():%d %B %Y, %H:%M}\n{entry}\n\n{earlier}", "utf-8")
    return bool(news), problems


def _open_lab(home: Path, arguments: list[str]) -> NoReturn:
    # IPython runs this file in each new kernel, before the student has run any cell.
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("kernel_startup.py"))
    if (home / "perckit").is_dir():  # newer than any copy that pip made
        _put_first("PYTHONPATH", home)
    defaults = home / ".jupyter" / "labconfig" / "default_setting_overrides.json"
    with suppress(OSError):
        write_if_changed(defaults, json.dumps(LAB_DEFAULTS).encode())
    _put_first("JUPYTER_CONFIG_PATH", defaults.parents[1])
    hidden = [f"--ContentsManager.hide_globs={name}" for name in HIDDEN_IN_LAB]
    # A sandboxed browser, as on Ubuntu or ChromeOS, cannot open the file that Jupyter would use.
    direct = "--ServerApp.use_redirect_file=False"
    _become(Path(sys.executable), "-m", "jupyterlab", direct, *hidden, *arguments)


def _put_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def _become(python: Path, *arguments: str) -> NoReturn:
    sys.stdout.flush()
    if os.name == "nt":  # there, exec would return to the terminal at once
        sys.exit(subprocess.call([python, *arguments]))
    os.execv(python, [str(python), *arguments])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m perckit.start",
        description=f"{__doc__} Other options go to JupyterLab.",
        epilog="example: python -m perckit.start --no-lab",
        allow_abbrev=False,
    )
    parser.add_argument("--no-lab", action="store_true", help="do all but open JupyterLab")
    parser.add_argument("--install", action="store_true", help="first fill .venv, with uv")
    return parser


if __name__ == "__main__":
    # A Windows code page may lack a letter of a lesson's title.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        sys.exit(main())
    except InstallError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error}\n{cause(str(error))}")
    except KeyboardInterrupt:
        sys.exit(130)
