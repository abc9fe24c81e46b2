"""PerceptronClassifier.fit beside scikit-learn's Perceptron.fit: 10 epochs, equal weights.

Run as `python benchmarks/estimator.py`. Times are the CPU time of the whole fit, validation
included, on one thread: the best of several turns, taken in alternation, so that other work on
the machine disturbs them little. Some labels are flipped, so that neither side can stop early.
Two shares are tried, because a mistake costs a mispredicted branch, which is most of the work on
narrow rows. On wide rows, "ceiling" is the speed of a fit that did nothing but read X each epoch.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Literal

import numpy as np
from llvmlite.binding import get_host_cpu_name
from numpy.typing import NDArray
from sklearn.linear_model import Perceptron
from threadpoolctl import threadpool_limits

from perclib import PerceptronClassifier
from perclib.terminal import say, show_table

SHAPES = [(1_000_000, 2), (200_000, 100), (20_000, 784)]
FLIPPED = [0.001, 0.1]
EPOCHS = 10
WIDE = 100
FIRST_FIT = """
import time
from perclib import PerceptronClassifier
start = time.process_time()
PerceptronClassifier().fit([[0.0], [1.0]], [0, 1])
print(time.process_time() - start)
"""


def noisy_data(
    n: int, p: int, flipped: float, dtype: str, order: Literal["C", "F"]
) -> tuple[NDArray[np.floating], np.ndarray]:
    random = np.random.default_rng(0)
    X = random.standard_normal((n, p))
    y = np.where(X @ random.standard_normal(p) > 0, 1, -1)
    y[random.random(n) < flipped] *= -1
    return X.astype(dtype, order=order, copy=False), y


def best_times(jobs: list[Callable[[], object]], turns: int) -> list[float]:
    times = np.empty((turns, len(jobs)))
    for turn, job in np.ndindex(times.shape):
        start = time.process_time()
        jobs[job]()
        times[turn, job] = time.process_time() - start
    return list(times.min(axis=0))


def peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def compare(X: NDArray[np.floating], y: np.ndarray, turns: int) -> list[str]:
    """One row of the table."""
    ours = PerceptronClassifier(n_epochs=EPOCHS, shuffle=False).fit(X, y)
    theirs = Perceptron(max_iter=EPOCHS, tol=None, shuffle=False)
    flat = X.ravel(order="K")

    # Memory bandwidth is the quicker of two ways to read X once an epoch and do next to nothing.
    our_time, their_time, *read_times = best_times(
        [
            lambda: ours.fit(X, y),
            lambda: theirs.fit(X, y),
            lambda: [flat @ flat for _ in range(EPOCHS)],
            lambda: [flat.max() for _ in range(EPOCHS)],
        ],
        turns,
    )
    if not (
        np.array_equal(ours.coef_, theirs.coef_)
        and np.array_equal(ours.intercept_, theirs.intercept_)
    ):
        sys.exit(f"The weights differ at {X.shape}, so the times cannot be compared.")
    if not ours.mistakes_.all():
        sys.exit(f"Training stopped early at {X.shape}, so the times cannot be compared.")

    read_time, is_wide = min(read_times), X.shape[1] >= WIDE
    return [
        f"{X.shape[0]:,} x {X.shape[1]}",
        f"{ours.mistakes_.mean() / len(X):.0%}",
        f"{their_time:.3f} s",
        f"{our_time:.3f} s",
        f"{their_time / our_time:.1f}x",
        f"{EPOCHS * X.nbytes / read_time / 1e9:.1f} GB/s" if is_wide else "",
        f"{their_time / read_time:.1f}x" if is_wide else "",
        f"{peak_bytes(lambda: ours.fit(X, y)) / 1e6:.1f} of {X.nbytes / 1e6:.0f} MB",
    ]


def first_fit_times() -> list[float]:
    """The first fit of a new process, with Numba's cache empty and then with the loop in it."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [sys.executable, "-c", FIRST_FIT]
        return [float(subprocess.check_output(command, env=environment)) for _ in range(2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the rows to use")
    parser.add_argument("--turns", type=int, default=10, help="how often to time each fit")
    parser.add_argument("--dtype", choices=["float64", "float32"], default="float64")
    parser.add_argument("--order", choices=["C", "F"], default="C", help="F is a DataFrame's")
    options = parser.parse_args()

    with threadpool_limits(1):
        rows = [
            compare(
                *noisy_data(round(n * options.scale), p, flipped, options.dtype, options.order),
                options.turns,
            )
            for n, p in SHAPES
            for flipped in FLIPPED
        ]
    say(f"Processor: {get_host_cpu_name()}.")
    say(f"{EPOCHS} epochs, {options.dtype} in {options.order} order. Weights are equal to the bit.")
    show_table(
        ["X", "mistakes", "scikit-learn", "perclib", "speed", "bandwidth", "ceiling", "allocated"],
        rows,
    )
    cold, cached = first_fit_times()
    say(f"First fit, not counted above: {cold:.1f} s to load Numba and compile,")
    say(f"or {cached:.1f} s in a later process, which finds the compiled loop on disk.")


if __name__ == "__main__":
    main()
