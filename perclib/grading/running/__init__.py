"""Runs repaired notebooks in confined kernels, and judges them from outside.

`pool` hands each job to a `Runner`, here or through `cluster`. `scoring` then decides which runs of
the notebook the job needs, and each is a `NotebookRun`. Our exercises are marked by `exercise_run`
and `follow_through`, and an instructor's own asserts by `assert_cells` and `assert_diagnosis`.
"""
