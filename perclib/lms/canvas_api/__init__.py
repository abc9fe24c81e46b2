"""Collects from Canvas and publishes to it through its REST API, with no files to pass by hand."""
