"""What is drawn for a comparison."""
