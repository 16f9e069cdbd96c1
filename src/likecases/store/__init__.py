"""Every request and raw reply, kept in SQLite."""
