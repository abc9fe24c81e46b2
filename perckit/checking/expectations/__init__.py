"""What a right answer must do. The build stores it in a key, which holds no solution."""
