"""From what a user chose in the forms to a study file, and what that file would do."""
