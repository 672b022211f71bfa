"""The widgets, and what their controls do."""
