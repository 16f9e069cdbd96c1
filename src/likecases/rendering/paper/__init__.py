"""The files for a manuscript: tables for Word and LaTeX, and the methods as plain text."""
