"""Audit language models for demographic bias in clinical work."""
