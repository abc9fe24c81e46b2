"""Makes an assignment from a notebook that was written for something else."""
