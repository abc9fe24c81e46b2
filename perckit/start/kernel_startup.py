"""Run by each Python that `perckit.start` launches, before the student has run any cell."""

try:
    from perckit.start.forgotten_names import explain_forgotten_names
except ImportError:
    pass  # a terminal, or another kernel, with a Python of its own
else:
    explain_forgotten_names()
    del explain_forgotten_names
