"""What would do an exercise's work for the student."""

READY_MADE_MODELS = ["sklearn.linear_model"]
