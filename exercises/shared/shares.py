"""What a known mistake keeps of an exercise's marks, where the course gives partial credit.

A mistake that shows only as an error, or only as weights that never move, has no share: such a
result says nothing of the rest of the answer. It earns marks if one edit would put it right.
"""

ALMOST = 0.8  # the right method, with another convention, form of result or precision
SLIP = 0.6  # the right method, with one term, sign or bound astray
HALF_UNDERSTOOD = 0.3  # real work, but on a wrong idea
NOTHING = 0.0  # memorised, or without the step that the exercise is about
