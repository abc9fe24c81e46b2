"""Each student's feedback, the class report, and what the formgrader shows the marker."""
