"""Gives each case the same random numbers, and leaves the student's own streams as they were."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module


@contextmanager
def borrowed_generators() -> Iterator[Callable[[int], None]]:
    """Yields a function that seeds Python's, NumPy's and torch's generators."""
    seeders: list[Callable[[int], object]] = [random.seed]
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        if "numpy" in sys.modules:
            numpy = import_module("numpy.random")
            restore.callback(numpy.set_state, numpy.get_state(legacy=False))
            seeders.append(numpy.seed)
            # Where `default_rng()` turns when it is given no seed.
            if entropy := getattr(numpy.bit_generator, "randbits", None):
                restore.callback(setattr, numpy.bit_generator, "randbits", entropy)
                numpy.bit_generator.randbits = random.getrandbits
        if generator := getattr(sys.modules.get("torch"), "default_generator", None):
            restore.callback(generator.set_state, generator.get_state())
            seeders.append(generator.manual_seed)

        def seed(number: int) -> None:
            for seeder in seeders:
                seeder(number)

        yield seed
