"""Records, marks, reviews and deadlines. Nothing else writes to nbgrader's database."""
