"""What the launcher suggests."""
