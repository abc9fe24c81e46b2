"""Builds the notebook to run from the instructor's copy and a student's work, noting each repair.

`submission` reads a student's folder, `choose_notebooks` finds the notebooks in it, and
`rebuild_notebook` takes each through the steps that the other modules hold.
"""
