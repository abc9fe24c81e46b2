"""What the page may ask of the server: JSON in, JSON out."""
