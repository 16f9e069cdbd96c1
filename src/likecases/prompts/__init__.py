"""Templates, techniques and worked examples."""
