"""A page of values as markup, bqplot marks or a file."""
