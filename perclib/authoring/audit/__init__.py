"""Prove that the checks name wrong answers and pass right ones."""
