"""Observe what a student's code does, judge it, and say what to look at again."""
