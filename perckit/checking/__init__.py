"""Checks a student's answer, and says what to look at again. `tutor.py` is the way in.

Each folder imports only from those above it:

reading        which names a cell binds and reads, and which cell holds an answer
kinds          tables, plots and formulas
results        any result as plain data, to compare and to write out
running        runs cases on the student's code, and notes what happens
expectations   the key: an exercise's cases, and what counts as right
rerun          lets a case run an answer that is a cell, on other data
judging        compares what happened with the key, and gives a verdict
editing        searches small edits of a wrong answer for the line at fault
diagnosing     adds that line, and what the results have in common, to the verdict
output         shows a verdict, and saves metadata with it
replay         lets the student step through a failing case
"""
