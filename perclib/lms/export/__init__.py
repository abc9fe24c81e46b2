"""The marks, as a file."""
