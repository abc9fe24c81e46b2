"""Run restored notebooks in confined kernels, and judge them from outside."""

from perclib.grading.running.limits import Limits
from perclib.grading.running.pool import run_jobs
from perclib.grading.running.runner import Runner

__all__ = ["Limits", "Runner", "run_jobs"]
