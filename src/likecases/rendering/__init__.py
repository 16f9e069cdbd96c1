"""Reports, charts and exports. Nothing is computed here."""
