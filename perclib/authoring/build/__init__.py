"""Make release/, solutions/ and the students' keys."""
