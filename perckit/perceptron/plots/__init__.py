"""The pictures of the lessons, one module a lesson. Each takes results, never an answer."""
