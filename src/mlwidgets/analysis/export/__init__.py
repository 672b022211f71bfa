"""Predictions and scripts to take away."""
