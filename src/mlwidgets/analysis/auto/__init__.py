"""The search behind ``model="auto"``."""
