"""Work from a learning management system, and marks back to it."""
