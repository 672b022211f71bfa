"""What is drawn for a sandbox."""
