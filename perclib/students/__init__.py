"""Tells students apart, and reads the CSV files that list them."""
