"""Whether a text says what a statement says: all of a grader's work that needs no model."""
