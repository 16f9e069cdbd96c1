"""Tables and workbooks, read into cases."""
