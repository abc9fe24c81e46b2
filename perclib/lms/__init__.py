"""Work comes in from a learning management system (LMS), and marks and feedback go back to it.

To add an LMS, write a module here that has what `interface.Lms` describes, and name it below.
"""

LMS_MODULES = ("moodle", "blackboard", "brightspace", "canvas")
