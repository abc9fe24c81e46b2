"""What a command costs when it is run as typed, start-up included."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from perclib.terminal import say

# `python -m`, which ends by writing its own peak memory and its descendants' to a descriptor.
COMMAND = """
import os, resource, runpy, sys
report, module = int(sys.argv.pop(1)), sys.argv.pop(1)
try:
    runpy.run_module(module, run_name="__main__", alter_sys=True)
finally:
    for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN):
        os.write(report, b"%d " % resource.getrusage(whose).ru_maxrss)
"""
# A process starts with its parent's peak memory, so a small one launches each command.
LAUNCHER = """
import json, resource, subprocess, sys, tempfile, time
patience, code, *command = sys.argv[1:]
report = tempfile.TemporaryFile()
line = [sys.executable, "-c", code, str(report.fileno()), *command]
start, finished = time.perf_counter(), True
try:
    subprocess.run(
        line, stdout=sys.stderr, check=True, timeout=float(patience), pass_fds=[report.fileno()]
    )
except subprocess.TimeoutExpired:
    finished = False
seconds = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
report.seek(0)
own, child = map(int, report.read().split() or [used.ru_maxrss, 0])
print(json.dumps([seconds, used.ru_utime + used.ru_stime, own / 1024, child / 1024, finished]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # of all its processes
    megabytes: float  # the peak of the command's own process
    child_megabytes: float  # the peak of the largest process that it started
    finished: bool


def measure(folder: Path, *command: str, patience: float = 3600) -> Cost:
    """Run `python -m COMMAND` in `folder`, and stop it after `patience` seconds."""
    say(f"Timing {' '.join(command)}")
    line = [sys.executable, "-c", LAUNCHER, str(patience), COMMAND, *command]
    result = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(result.stderr[-3000:])
    return Cost(*json.loads(result.stdout))
