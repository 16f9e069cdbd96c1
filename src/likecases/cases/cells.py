"""What people and programs write in a cell for nothing, for yes and for no, in lower case."""

BLANK = ("", "na", "n/a", "nan", "null", "#n/a")
YES = ("yes", "y", "true")
NO = ("no", "n", "false")
