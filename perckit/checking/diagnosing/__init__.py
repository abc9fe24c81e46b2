"""Finds out more about a wrong answer that no known mistake explains."""
