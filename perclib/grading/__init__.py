"""Restore a notebook, run it, judge it, record the marks."""
