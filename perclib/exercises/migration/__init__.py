"""Brings a course of format 1 or 2 up to date. No other code knows those formats."""
