"""Screening candidate fixes on some cases, and confirming one on the others."""
