"""All that a student installs: checks, hints and the start. It holds no answers."""

import os

from perckit.checking.tutor import check, hint, solved

__all__ = ["check", "hint", "solved"]

# Makes perckit/perceptron/data.py importable as `perckit.data`, and so on.
__path__.append(f"{__path__[0]}{os.sep}perceptron")
