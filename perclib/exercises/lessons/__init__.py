"""The exercises of each lesson. Every module here has a list EXERCISES."""
