"""Answers that are variables or plots: the student's cell is run again, on other data."""
