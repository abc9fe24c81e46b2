"""Evidence of copying: what two students share that the rest of the class does not."""
