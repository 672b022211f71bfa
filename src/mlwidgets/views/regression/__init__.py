"""What is drawn for a regressor."""
