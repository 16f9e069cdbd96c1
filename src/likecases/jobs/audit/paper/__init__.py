"""What a researcher takes from an audit into a manuscript: figures, tables and the methods."""
