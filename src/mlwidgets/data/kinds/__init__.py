"""The kinds of column, one to a file."""
