"""The code that shares a process with a student's. It holds no answers, and is not trusted.

Nothing here may import `perclib.exercises`, `perclib.reference` or `perclib.grading.running`.
"""
