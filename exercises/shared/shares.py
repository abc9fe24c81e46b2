"""What a known mistake earns in a value that is worked out by hand, which has no code to credit."""

ALMOST = 0.8  # the right method, with another convention, form of result or precision
SLIP = 0.6  # the right method, with one term, sign or bound astray
HALF_UNDERSTOOD = 0.3  # real work, but on a wrong idea
NOTHING = 0.0  # without the step that the exercise is about
