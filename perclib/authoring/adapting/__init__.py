"""Keep what a lesson says true to its points, its exercises and its data."""
