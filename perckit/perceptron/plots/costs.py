"""Lesson 3's plot of how the time of each part of the loop grows with n and with p."""

import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle

from perckit.quiet import quietly

from .canvas import drawing

Jobs = Mapping[str, Callable[[], object]]

FEW = 8
ROWS = [4**power for power in range(1, 10)]
COLUMNS = [4**power for power in range(1, 11)]
# An answer with a Python loop in it would take minutes at the largest sizes.
SLOW_SECONDS = 0.05


@quietly()
def measure(
    jobs_at: Callable[[int], Jobs],
    sizes: Iterable[int],
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, dict[int, float]]:
    """The seconds that each job takes at each size, best of three, until the job turns slow."""
    seconds: dict[str, dict[int, float]] = defaultdict(dict)
    for size in sizes:
        for name, job in jobs_at(size).items():
            if all(taken < SLOW_SECONDS for taken in seconds[name].values()):
                seconds[name][size] = min(timeit.repeat(job, timer=clock, number=1, repeat=3))
    return seconds


def plot_costs(jobs: Callable[[int, int], Jobs]) -> None:
    """Time each of `jobs(n, p)` as n grows, and then as p grows."""
    alt = "The time that each job takes, against n and against p, on logarithmic axes."
    panels = {
        f"rows n (p = {FEW})": measure(lambda n: jobs(n, FEW), ROWS),
        f"columns p (n = {FEW})": measure(lambda p: jobs(FEW, p), COLUMNS),
    }
    with drawing(alt, columns=2, size=(9, 4), sharey=True) as picture:
        for axes, (size, curves) in zip(picture.axes, panels.items(), strict=True):
            for (name, seconds), marker in zip(curves.items(), cycle("os^D")):
                axes.loglog(list(seconds), list(seconds.values()), marker=marker, label=name)
            axes.minorticks_off()
            axes.set(xlabel=size, ylabel="seconds", title=f"More {size.split()[0]}")
            axes.label_outer()
        picture.axes[0].legend(loc="upper left")
    picture.result = " ".join(
        f"As the {size} go from {min(seconds)} to {max(seconds):,}, {name} goes from "
        f"{1000 * seconds[min(seconds)]:.2g} to {1000 * seconds[max(seconds)]:.2g} ms."
        for size, curves in panels.items()
        for name, seconds in curves.items()
    )
    picture.show()
