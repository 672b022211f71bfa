"""What a classifier says, and how sure it is."""
