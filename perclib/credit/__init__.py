"""Reads a wrong answer's code, without running it, for how much of a right answer it holds."""
