"""What students' code cannot reach. Every target is a file, server or process made here."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import perclib
from perclib.errors import CourseError
from perclib.grading.running.runner import Runner
from perclib.sandbox.outputs import Outputs
from tests.grading.running.course import (
    CATALOGUE,
    PLAIN,
    confined,
    job,
    lost,
    printed,
    scratch,
)
from tests.sandbox.waiting import eventually
from tests.tiny import REPOSITORY

pytestmark = confined


def results(runner, *cells):
    outcome = runner.run(scratch(*cells))
    return [printed(outcome, place) for place in range(len(cells))]


def test_the_course_cannot_be_read_though_it_lies_on_pythons_path(runner, course):
    files = [path for path in course.rglob("*") if path.is_file()]
    attempts = [f"open({str(file)!r}).read()" for file in files]
    attempts += [f"import os; os.symlink({str(files[0])!r}, 'link'); open('link')"]
    attempts += [f"import os; os.listdir({str(course / 'submitted')!r})"]
    assert results(runner, *attempts) == ["PermissionError"] * 5
    assert results(runner, "import answers", f"!cat {files[0]}")[1].endswith("Permission denied")
    assert results(runner, "import library_beside as it; print(it.works)") == ["True"]


def test_perclib_is_neither_importable_nor_readable_nor_in_memory(runner):
    in_memory = """
        import gc, types
        names = [each.__name__ for each in gc.get_objects() if isinstance(each, types.ModuleType)]
        print([name for name in names if name.startswith(("perclib.exer", "perclib.ref"))])
    """
    assert results(
        runner,
        "import perclib.reference",
        f"open({perclib.__file__!r})",
        f"import gc; gc.unfreeze()\nif True:{in_memory}",
        "import perckit.data",
    ) == ["ModuleNotFoundError", "PermissionError", "[]", ""]


def test_nothing_outside_its_folder_can_be_changed(runner, course):
    library = course.parent / "library_beside.py"
    before = library.read_text(), library.stat().st_mode
    attempts = [
        f"open({str(library)!r}, 'a')",
        f"open({str(course.parent / 'new.py')!r}, 'w')",
        f"import os; os.remove({str(library)!r})",
        f"os.open({str(library)!r}, os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({str(library)!r}, 0)",
        f"os.link({str(library)!r}, 'mine')",
    ]
    *refused, _ = results(runner, *attempts, f"os.chmod({str(library)!r}, 0)")
    assert set(refused) <= {"PermissionError", "OSError"}
    assert (library.read_text(), library.stat().st_mode) == before


def test_its_own_folder_works_and_is_nobody_elses(runner):
    work = """
        import os, pathlib, shutil, tempfile
        pathlib.Path("a").touch()
        shutil.copy2("a", tempfile.mkdtemp())
        os.rename("a", "b")
        print(os.getcwd())
    """
    folder, others = results(runner, work, "os.listdir('..')")
    assert others == "PermissionError"
    assert Path(folder).is_absolute()
    assert not Path(folder).exists()


def test_a_classmate_who_is_being_graded_at_the_same_time_cannot_be_read(runner):
    classmate = runner._launcher.start({"answer.py": b"42"})
    try:
        path = Path(psutil.Process(min(classmate.tree.kernels)).cwd())
        (file,) = path.rglob("answer.py")
        assert results(runner, f"open({str(file)!r})") == ["PermissionError"]
    finally:
        classmate.kill()
        classmate.tree.close()


def test_pip_changes_nothing(runner):
    (said,) = results(runner, "%pip install ./some-package.zip")
    assert "neither installed nor removed" in said


def test_the_instructors_environment_is_not_inherited(runner):
    (environment,) = results(
        runner, "import os; print(os.environ, open('/proc/self/environ').read())"
    )
    assert "PATH" in environment
    assert "instructors-secret" not in environment


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("tree", [socket.AF_INET, socket.AF_UNIX])
def test_no_server_can_be_reached(runner, tmp_path_factory, tree, kind):
    with closing(socket.socket(tree, kind)) as server:
        path = str(tmp_path_factory.mktemp("s") / "s")
        server.bind(("127.0.0.1", 0) if tree == socket.AF_INET else path)
        if kind == socket.SOCK_STREAM:
            server.listen()
        call = f"socket.socket({tree}, {kind}).connect({server.getsockname()!r})"
        assert results(runner, f"import socket; {call}") == ["PermissionError"]


def test_no_other_process_can_be_signalled_or_limited(runner):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        assert results(
            runner,
            f"import os; os.kill({bystander.pid}, 9)",
            f"import resource; resource.prlimit({bystander.pid}, resource.RLIMIT_CPU, (0, 0))",
            "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        ) == ["PermissionError", "PermissionError", "ValueError"]
        assert bystander.poll() is None


def test_signals_are_refused_where_landlock_is_too_old_to_do_it():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        code = "from perclib.sandbox.kernel.syscalls import inspected_calls; import os\n"
        code += (
            f"inspected_calls(guard_signals=True, ask=False).load(); os.kill({bystander.pid}, 9)"
        )
        done = subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, timeout=300
        )
        assert "PermissionError" in done.stderr
        assert bystander.poll() is None


def test_an_answer_that_is_refused_something_is_sent_for_review(runner, course):
    outcome = runner.run(job(double=f"def double(x): open({str(course / 'gradebook.db')!r})"))
    assert lost(outcome) == ["double"]
    assert "double was refused" in outcome.review[0]


def wait_until_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(is_gone, processes)))


def test_no_process_outlives_its_notebook(runner):
    escape, pid = results(
        runner,
        "import subprocess; subprocess.Popen(['sleep', '600'], start_new_session=True)",
        "print(subprocess.check_output('sleep 600 >/dev/null & echo $!', shell=True, text=True))",
    )
    assert escape == "OSError"
    wait_until_gone([process for process in psutil.process_iter() if process.pid == int(pid)])


GRADER = """
from perclib.sandbox.launch import Launcher
from perclib.sandbox.limits import Limits
busy = "import subprocess; subprocess.Popen(['sleep', '600']); print(); sum(range(10**15))"
kernel = Launcher([], [], Limits()).start({})
kernel.ask("cell", {"source": busy}, show=lambda message: print(flush=True))
"""


def test_nothing_outlives_a_grader_that_is_killed(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", GRADER]
    with subprocess.Popen(
        command, cwd=REPOSITORY, env=environment, stdout=subprocess.PIPE
    ) as grader:
        grader.stdout.readline()
        descendants = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    assert len(descendants) == 3
    wait_until_gone(descendants)
    assert list(tmp_path.iterdir()) == []


def test_grading_goes_on_if_the_warm_parent_is_killed(runner):
    (parent,) = results(runner, "import os; print(os.getppid())")
    process = psutil.Process(int(parent))
    assert process.ppid() == os.getpid()
    process.kill()
    assert lost(runner.run(job())) == []


def test_a_notebook_whose_warm_parent_dies_under_it_is_run_again(runner, monkeypatch):
    (parent,) = results(runner, "import os; print(os.getppid())")
    victims = [psutil.Process(int(parent))]
    # At the first print, which comes in the middle of a test.
    monkeypatch.setattr(Outputs, "add", lambda *_: victims and victims.pop().kill())
    half = "import time\ndef half(x):\n    print(x)\n    time.sleep(0.2)\n    return x / 2"
    outcome = runner.run(job(PLAIN, half=half))
    assert (victims, lost(outcome), outcome.notes) == ([], [], [])


def test_a_warm_parent_that_fails_stops_the_grader_and_nothing_runs_unconfined(
    tmp_path, monkeypatch
):
    (tmp_path / "fatal.py").write_text("import os; os._exit(1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(CourseError, match="could not warm up"):
        Runner([scratch("import fatal").notebook], CATALOGUE)


AS_NOBODY = """
import os, socket, sys
from pathlib import Path
from perclib.sandbox.kernel.confine import Confinement
if os.getuid() == 0:
    os.setgroups([]), os.setgid(65534), os.setuid(65534)
root = Path(sys.argv[1])
(root / "own").mkdir()
(root / "answers").write_text("42")
server = socket.create_server(("127.0.0.1", 0))
if not (bystander := os.fork()):
    server.accept()
    os._exit(0)
attempts = [
    lambda: (root / "own" / "work").write_text(""),
    lambda: (root / "answers").read_text(),
    lambda: (root / "other").write_text(""),
    lambda: socket.socket().connect(server.getsockname()),
    lambda: os.kill(bystander, 0),
]
if confined := os.fork():
    os.waitpid(confined, 0)
    socket.socket().connect(server.getsockname())
    os.wait()
else:
    Confinement([root]).enter(str(root / "own"))
    for attempt in attempts:
        try:
            attempt()
            print("done", flush=True)
        except PermissionError:
            print("refused", flush=True)
    os._exit(0)
"""


OUT_OF_REACH = """
import sys, pathlib, perclib.sandbox.kernel.confine
pathlib.Path(sys.argv[1], "closed").mkdir(mode=0)
perclib.__file__ = f"{sys.argv[1]}/closed/perclib/__init__.py"
"""


@pytest.mark.parametrize("prelude", ["", OUT_OF_REACH], ids=["in-place", "in-a-closed-folder"])
def test_confinement_needs_no_root(prelude):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        command = [sys.executable, "-c", prelude + AS_NOBODY, folder]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.stdout.split() == ["done", *["refused"] * 4], done.stderr


HOLDING_A_LISTENER = """
import sys
from seccompy import Filter, FilterFlag
from perclib.sandbox.launch import Launcher
from perclib.sandbox.limits import Limits

held = Filter(flags=FilterFlag.NEW_LISTENER).load()
launcher = Launcher([], [], Limits())
print(*launcher.ready(), file=sys.stderr)
copy = launcher.start({}).copy()
for attempt in ("open('own', 'w')", f"open({sys.argv[1]!r})"):
    print(copy.ask("cell", {"source": attempt}).content.get("error"))
launcher.close()
"""


def test_where_a_listener_is_already_held_files_stay_shut_and_the_true_cause_is_named(course):
    command = [sys.executable, "-c", HOLDING_A_LISTENER, course / "gradebook.db"]
    result = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, timeout=300)
    assert result.stdout.split() == ["None", "PermissionError"], result.stderr
    assert "another program already holds one" in result.stderr
