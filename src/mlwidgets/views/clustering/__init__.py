"""What is drawn for a clustering."""
