"""A course as it lies on disk: its folders, its settings and the instructor's notebooks."""

from perclib.course.thread_safe_parsing import make_parsing_thread_safe

# Here, since all that has threads imports this: build, grading, Dask's workers, the marking server.
make_parsing_thread_safe()
