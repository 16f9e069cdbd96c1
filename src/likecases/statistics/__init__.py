"""Arrays in, small results out."""
