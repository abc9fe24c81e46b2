"""Finds the wrong line of an answer, by trying small edits on a copy of it."""
