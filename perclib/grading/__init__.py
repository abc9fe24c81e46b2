"""Decide what to run, run it, and judge it."""
