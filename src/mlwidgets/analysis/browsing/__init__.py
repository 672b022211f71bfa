"""Finding one's way through a table's columns and rows."""
