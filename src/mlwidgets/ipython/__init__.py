"""The magics, and what the notebook holds."""
