"""Ordinary calls of the libraries earn their marks under confinement."""

from dataclasses import replace

import pytest
from nbformat import v4

from perclib.grading.running.runner import Runner
from tests.grading.running.course import CATALOGUE, LESSON, LIMITS, cell, confined, job, lost

IMPORTS = (
    "import numpy as np, joblib, scipy.optimize, sklearn.cluster, sklearn.metrics, pandas, torch"
)
WITH_LIBRARIES = v4.new_notebook(
    cells=[cell("libraries", IMPORTS, locked=True), *LESSON.cells[1:3]]
)
CALLS = [
    "sklearn.cluster.KMeans(2, n_init=1).fit(np.eye(4))",
    "sklearn.metrics.pairwise_distances_argmin(np.eye(3), np.eye(3))",
    "scipy.optimize.linprog([1], bounds=(0, 1))",
    "pandas.DataFrame({'a': [1, 1]}).groupby('a').size().to_csv()",
    "np.linalg.svd(np.eye(3))",
    "from multiprocessing.pool import ThreadPool; ThreadPool(2).map(abs, [1, 2])",
    "import multiprocessing\n    with multiprocessing.Pool(2) as pool: pool.map(abs, [1, 2])",
    "import concurrent.futures as f\n    with f.ProcessPoolExecutor(2) as p: [*p.map(abs, [1])]",
    "joblib.Parallel(n_jobs=2)(joblib.delayed(abs)(n) for n in range(3))",
    "list(torch.utils.data.DataLoader(range(4), num_workers=2))",
    "breakpoint()",
    "import pdb; pdb.set_trace()",
]


@pytest.fixture(scope="module")
def runner():
    with Runner([WITH_LIBRARIES], CATALOGUE, limits=replace(LIMITS, memory_mb=1000)) as started:
        yield started


@confined
@pytest.mark.parametrize("call", CALLS)
def test_an_answer_may_call(runner, call):
    outcome = runner.run(
        job(WITH_LIBRARIES, double=f"def double(x):\n    {call}\n    return 2 * x")
    )
    assert (lost(outcome), outcome.review) == ([], [])
