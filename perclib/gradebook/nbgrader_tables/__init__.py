"""Keeps nbgrader's own tables a copy of the results, and takes in what was entered there."""
