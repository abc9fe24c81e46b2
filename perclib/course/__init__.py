"""A course as it lies on disk: its folders, its settings and the instructor's notebooks."""
