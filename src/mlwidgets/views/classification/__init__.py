"""What is drawn for a classifier."""
