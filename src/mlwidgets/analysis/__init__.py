"""Table, model and settings to immutable results."""
