"""Turns what a student's code gives into plain data, which can be compared and shown."""
