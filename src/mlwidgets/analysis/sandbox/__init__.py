"""Generated and drawn points."""
