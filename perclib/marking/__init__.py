"""`perclib mark`: the page for marking by question, and for settling reviews."""
