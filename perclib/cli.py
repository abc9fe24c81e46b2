"""The `perclib` command. Each subcommand loads its module when it runs, so that --help is quick."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from perclib.errors import CourseError
from perclib.folder import Course, put_scripts_on_path

# For each subcommand, the function that does it. Its parameters are the subcommand's arguments.
OUTSIDE_A_COURSE = {"init": "perclib.authoring.init:init", "demo": "perclib.authoring.demo:demo"}
IN_A_COURSE = {
    "build": "perclib.authoring.build.command:build",
    "audit": "perclib.authoring.audit.command:audit",
    "pack": "perclib.authoring.pack.command:pack",
    "collect": "perclib.lms.collect.command:collect",
    "grade": "perclib.grading.grade:grade",
    "report": "perclib.report.command:report",
    "export": "perclib.lms.export.command:export",
}


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    command = options.pop("command")
    put_scripts_on_path()
    # jsonschema would spend most of a second on this optional parser, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        if command in IN_A_COURSE:
            course = options["course"] = Course.around(Path.cwd())
            if options["assignment"] is not None:
                options["assignment"] = course.assignment(options["assignment"])
        module, function = (OUTSIDE_A_COURSE | IN_A_COURSE)[command].split(":")
        getattr(import_module(module), function)(**options)
    except (CourseError, OSError) as error:
        return _fail(f"perclib {command}: {error}", 1)
    except KeyboardInterrupt:
        return _fail(f"perclib {command}: interrupted. It is safe to run it again.", 130)
    return 0


def _fail(message: str, status: int) -> int:
    from perclib.terminal import warn

    warn(message)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="perclib",
        description="Build, hand out and grade Jupyter lessons on the perceptron.",
        epilog="example: perclib demo my-course",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, does: str, example: str) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name,
            help=does,
            description=f"{does[0].upper()}{does[1:]}.",
            epilog=f"example:\n  perclib {name} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name in OUTSIDE_A_COURSE:
            command.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
        elif name in ("build", "audit", "pack"):
            command.add_argument("assignment", metavar="ASSIGNMENT", nargs="?", help="default: all")
        else:
            command.add_argument("assignment", metavar="ASSIGNMENT", help="a folder of source/")
        return command

    add("init", "make a new course folder with all the lessons", "my-course")
    add("demo", "make a course, grade a simulated class and write its feedback", "my-demo")

    build = add("build", "make release/, solutions/ and the gradebook", "01-perceptron")
    build.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")

    add("audit", "prove that the checks name wrong answers and pass right ones", "01-perceptron")

    pack = add("pack", "zip the students' bundle, or an autograder", "-o perceptron-lessons.zip")
    pack.add_argument("-o", "--output", metavar="ZIP", type=Path, help="the file to write")
    pack.add_argument("--gradescope", action="store_true", help="a Gradescope autograder")

    collect = add(
        "collect",
        "put an LMS download into submitted/",
        "01-perceptron submissions.zip --roster roster.csv",
    )
    collect.add_argument(
        "download", metavar="DOWNLOAD", type=Path, help="a zip, a folder or one notebook"
    )
    collect.add_argument("--roster", metavar="CSV", type=Path, help="who is in the class")

    grade = add("grade", "grade what is new or outdated", "01-perceptron --jobs 4")
    grade.add_argument(
        "--jobs", metavar="N", type=_at_least_one, help="notebooks at once (default: one a core)"
    )
    grade.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")

    add("report", "write each student's feedback and the class report", "01-perceptron")

    export = add(
        "export",
        "write the marks",
        "01-perceptron --format canvas --template gradebook.csv -o upload.csv",
    )
    export.add_argument("--format", choices=("csv", "json", "canvas", "moodle"), default="csv")
    export.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: the screen")
    export.add_argument("--template", metavar="CSV", type=Path, help="the LMS's file, to fill in")
    export.add_argument("--column", metavar="HEADING", help="the template's column for the marks")
    return parser


def _at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)
