"""Reads the code in a notebook's cells, without running it."""
