"""Compares what an answer did with its key, and gives a verdict."""
