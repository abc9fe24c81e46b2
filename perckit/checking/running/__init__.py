"""Runs cases on a student's code: seeded, silenced, and stopped if they never end."""
