"""This term's data. Change a seed, and run `perclib build`: the lessons follow."""

from perckit.data import ToyData

TOY_DATA = ToyData(seed=12, split_seed=90051)  # lessons 1, 2 and 4
CLOUDS_SEED = 123456  # lesson 3
DIGITS_SEED = 90051  # lesson 5: which images are kept for testing

# The opening lines of a case or a mistake that uses it, under the name that the notebooks give it.
MAKE_TOY_DATA = f"from perckit.data import ToyData\ntoy_data = {TOY_DATA!r}\n"
