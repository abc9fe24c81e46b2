"""Zip the students' bundle, or an autograder."""
