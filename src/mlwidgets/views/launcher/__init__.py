"""What is drawn for the launcher."""
