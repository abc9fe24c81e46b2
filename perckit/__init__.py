"""All that a student installs: checks, hints and the start. It holds no answers."""

import sys
from contextlib import suppress
from pathlib import Path

from perckit.checking.tutor import check, hint, solved

__all__ = ["check", "hint", "solved"]

# The folder for one subject's data, plots and widgets, which other courses do without. Notebooks
# import its modules straight from perckit: `perckit.data` is perceptron/data.py. That works because
# Python looks for a package's modules in every folder that the package's `__path__` lists.
SUBJECT = Path(__file__).with_name("perceptron")
__path__.append(str(SUBJECT))

if "google.colab" in sys.modules:
    # Colab has no start step. Its request for the notebook is undocumented, and may fail any way.
    with suppress(Exception):
        from perckit.start.colab import offer_correction

        offer_correction()
