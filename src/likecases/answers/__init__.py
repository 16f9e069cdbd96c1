"""Pure functions from a reply to an answer."""
