"""Sliders that drive a student's own functions, one module a lesson."""
