"""The physics of a pendulum. Hand this file in with your notebook."""

from math import pi


def gravity(slope):
    """g in m/s², from the slope of period squared against length."""
    ### BEGIN SOLUTION
    return 4 * pi**2 / slope
    ### END SOLUTION
