"""The `perclib` command. Each subcommand loads its module when it runs, so that --help is quick."""

import argparse
import gc
import sys
from collections.abc import Callable, Sequence
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from perclib.course.folder import Course, put_scripts_on_path
from perclib.errors import CourseError
from perclib.lms import LMS_MODULES
from perclib.terminal import warn

# For each subcommand, the function that does it. Its parameters are the subcommand's arguments.
OUTSIDE_A_COURSE = {"init": "perclib.authoring.init:init", "demo": "perclib.authoring.demo:demo"}
IN_A_COURSE = {
    "upgrade": "perclib.authoring.next_term.upgrade:upgrade",
    "new": "perclib.authoring.new:new",
    "import": "perclib.authoring.importing.command:import_lab",
    "build": "perclib.authoring.build.command:build",
    "audit": "perclib.authoring.audit.command:audit",
    "pack": "perclib.authoring.pack.command:pack",
    "collect": "perclib.lms.collect.command:collect",
    "grade": "perclib.grading.grade:grade",
    "mark": "perclib.marking.command:mark",
    "similar": "perclib.similarity.command:similar",
    "report": "perclib.report.command:report",
    "export": "perclib.lms.export.command:export",
    "publish": "perclib.lms.canvas_api.publish:publish",
    "history": "perclib.report.history:history",
}
FOR_THE_TERM = {  # with no assignment
    "export": "perclib.lms.export.term:export",
    "report": "perclib.report.command:report_term",
    "history": "perclib.report.term_history:history",
}
CANVAS_HELP = "the assignment's address in Canvas; the token is read from CANVAS_TOKEN"

AddCommand = Callable[..., argparse.ArgumentParser]


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    command = options.pop("command")
    put_scripts_on_path()
    # jsonschema would spend most of a second on these optional parsers, which no notebook needs.
    for parser in ("rfc3987_syntax", "rfc3986_validator", "isoduration"):
        sys.modules.setdefault(parser, None)  # type: ignore[arg-type]
    try:
        if command in IN_A_COURSE:
            course = options["course"] = Course.around(Path.cwd(), options.get("dry_run", False))
            if news := _loaded("perclib.exercises.migration.steps").migrate(course):
                warn(news)
            if command != "new" and isinstance(options.get("assignment"), str):
                options["assignment"] = course.assignment(options["assignment"])
        functions = OUTSIDE_A_COURSE | IN_A_COURSE
        if command in FOR_THE_TERM and options["assignment"] is None:
            del options["assignment"]
            functions = FOR_THE_TERM
        module, function = functions[command].split(":")
        getattr(_loaded(module), function)(**options)
    except (CourseError, OSError) as error:
        warn(f"perclib {command}: {error}")
        return 1
    except KeyboardInterrupt:
        warn(f"perclib {command}: interrupted. It is safe to run it again.")
        return 130
    return 0


def _loaded(module: str) -> ModuleType:
    """Imports a module, and spares the garbage collector all the objects that this makes."""
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.set_threshold(50_000)  # or searching for garbage takes a third of reading a class
        gc.enable()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="perclib",
        description="Build, hand out, grade and return Jupyter lessons.",
        epilog="example: perclib demo my-course",
    )
    version = f"perclib {metadata.version('perclib')}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, does: str, example: str, **assignment: Any) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name,
            help=does,
            description=f"{does[0].upper()}{does[1:]}.",
            epilog=f"example:\n  perclib {name} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            argument_default=argparse.SUPPRESS,  # the function's own defaults hold
        )
        if name in OUTSIDE_A_COURSE:
            command.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
        elif name not in ("upgrade", "import"):
            assignment = {"help": "a folder of source/", "default": None} | assignment
            command.add_argument("assignment", metavar="ASSIGNMENT", **assignment)
        return command

    _add_authoring(add)
    _add_grading(add)
    _add_returning(add)
    return parser


def _add_authoring(add: AddCommand) -> None:
    init = add("init", "make a new course folder with all the lessons", "my-course")
    start = init.add_mutually_exclusive_group()
    start.add_argument("--empty", action="store_true", help="leave the lessons out")
    start.add_argument(
        "--from", dest="earlier", metavar="COURSE", type=Path, help="copy it, without its students"
    )

    upgrade = add("upgrade", "merge this release's lessons into your edited ones", "--dry-run")
    upgrade.add_argument("--dry-run", action="store_true", help="only show what would change")
    upgrade.add_argument("--yes", action="store_true", help="do not ask before writing")
    upgrade.add_argument("--undo", action="store_true", help="take back the last upgrade")

    add("demo", "make a course, grade a simulated class and write its feedback", "my-demo")
    add("new", "start a small assignment that builds", "06-kmeans", help="the new folder's name")

    does = "make an assignment from an otter master, an nbgrader source or a worksheet"
    lab = add("import", does, "worksheet.ipynb --answers solved.ipynb --as 06-regression")
    lab.add_argument("file", metavar="FILE", type=Path, help="the notebook, which is left as it is")
    lab.add_argument("--answers", metavar="FILE", type=Path, help="a worksheet's copy with answers")
    lab.add_argument("--as", dest="name", metavar="ASSIGNMENT", required=True, help="its new name")

    every = {"nargs": "?", "help": "default: all"}
    build = add("build", "make release/, solutions/ and the gradebook", "01-perceptron", **every)
    build.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")

    does = "prove that the checks name wrong answers and pass right ones"
    add("audit", does, "01-perceptron", **every)

    pack = add(
        "pack",
        "zip the students' bundle, or an autograder",
        "01-perceptron 02-pytorch -o week-1.zip",
        nargs="*",
        help="default: all",
    )
    pack.add_argument("-o", "--output", metavar="ZIP", type=Path, help="the file to write")
    pack.add_argument("--url", help="where you will post the zip, so that Colab can fetch it")
    pack.add_argument("--gradescope", action="store_true", help="a Gradescope autograder")


def _add_grading(add: AddCommand) -> None:
    collect = add(
        "collect",
        "put an LMS download, or Canvas's submissions, into submitted/",
        "01-perceptron submissions.zip --roster roster.csv",
    )
    collect.add_argument(
        "download",
        metavar="DOWNLOAD",
        type=Path,
        nargs="?",
        default=None,
        help="a zip, a folder or one notebook",
    )
    collect.add_argument("--roster", metavar="CSV", type=Path, help="who is in the class")
    collect.add_argument(
        "--groups", metavar="COLUMN", help="the roster's column of teams who hand in together"
    )
    collect.add_argument("--canvas", metavar="URL", help=CANVAS_HELP)

    grade = add("grade", "grade what is new or outdated", "01-perceptron --jobs 4")
    grade.add_argument(
        "--jobs", metavar="N", type=_at_least_one, help="notebooks at once (default: one a core)"
    )
    grade.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    grade.add_argument("--dry-run", action="store_true", help="only show whose marks would change")
    grade.add_argument(
        "--trust", action="store_true", help="run students' code even where it cannot be confined"
    )

    mark = add(
        "mark",
        "open the page for marking by question, and for settling reviews",
        "01-perceptron --marker Sam --marker Kim",
    )
    mark.add_argument(
        "--marker", dest="markers", metavar="NAME", action="append", help="print a link for NAME"
    )
    mark.add_argument("--host", metavar="ADDRESS", help="a private one (default: 127.0.0.1)")
    mark.add_argument("--port", metavar="N", type=_at_least_one, help="listen on this port")
    mark.add_argument("--no-browser", dest="browser", action="store_false", help="open no browser")

    similar = add(
        "similar",
        "show the submissions that share unusual material",
        "01-perceptron --earlier ../last-term",
    )
    similar.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="the page, or with .json the ranking"
    )
    similar.add_argument(
        "--earlier", metavar="DIR", type=Path, action="append", help="an earlier term's folder"
    )


def _add_returning(add: AddCommand) -> None:
    term = {"nargs": "?", "help": "default: the whole term"}
    does = "write each student's feedback and the class report, or a page for the term"
    add("report", does, "01-perceptron", **term)

    export = add(
        "export",
        "write the marks",
        "01-perceptron --format canvas --template gradebook.csv -o upload.csv",
        **term,
    )
    export.add_argument("--format", choices=("csv", "json", *LMS_MODULES), help="default: csv")
    export.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: the screen")
    export.add_argument("--template", metavar="CSV", type=Path, help="the LMS's file, to fill in")
    export.add_argument("--column", metavar="HEADING", help="the template's column for the marks")
    export.add_argument(
        "--feedback", metavar="ZIP", type=Path, help="also zip the feedback pages for the LMS"
    )

    publish = add("publish", "send marks, comments and feedback to Canvas", "01-perceptron")
    publish.add_argument("--canvas", metavar="URL", help=CANVAS_HELP)
    publish.add_argument("--dry-run", action="store_true", help="only show what would change")
    publish.add_argument("--yes", action="store_true", help="do not ask before sending")
    publish.add_argument(
        "--overwrite", action="store_true", help="also replace marks changed or excused in Canvas"
    )

    for command in (export, publish):
        command.add_argument("--so-far", action="store_true", help="also send unfinished marks")

    does = "show how one student's mark, or their total for the term, came to be"
    history = add("history", does, "01-perceptron s1234567", **term)
    history.add_argument("student", metavar="STUDENT", help="any id that the roster knows")


def _at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)
