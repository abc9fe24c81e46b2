"""Build the notebook to run from the instructor's copy and a student's work, noting each repair."""
