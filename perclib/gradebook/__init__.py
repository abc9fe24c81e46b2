"""Stores what happened as facts, and works out every mark from them.

Start at `results`, the one function from `facts` and the instructor's `rules` to `marks`. A command
gets a `book.Gradebook` from `opening`, adds facts to it and asks it for the results.
"""
