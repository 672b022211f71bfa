"""What would make a score mislead, and what a model relies on."""
