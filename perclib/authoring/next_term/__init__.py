"""From one term to the next: copying a course, and merging newer lessons into it."""
