"""The forms, each with the checks whose messages stand beside its fields."""
