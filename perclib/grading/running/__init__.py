"""Run repaired notebooks in confined kernels, and judge them from outside."""
