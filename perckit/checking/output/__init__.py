"""What a check leaves in the notebook: the verdict as shown, and the metadata beside it."""
