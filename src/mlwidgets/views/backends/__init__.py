"""A page of values as bqplot marks, SVG or a file."""
