"""Checks for what would make a score mislead. Each consults the training rows only."""
