"""All that a student installs: checks, hints and the start. It holds no answers."""

import os
import sys
from contextlib import suppress

from perckit.checking.tutor import check, hint, solved

__all__ = ["check", "hint", "solved"]

# Makes perckit/perceptron/data.py importable as `perckit.data`, and so on.
__path__.append(f"{__path__[0]}{os.sep}perceptron")

if "google.colab" in sys.modules:
    # Colab has no start step. Its request for the notebook is undocumented, and may fail any way.
    with suppress(Exception):
        from perckit.start.colab import offer_correction

        offer_correction()
