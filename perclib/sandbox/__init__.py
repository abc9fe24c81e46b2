"""Start kernels, confine them, and hold them to their limits."""
