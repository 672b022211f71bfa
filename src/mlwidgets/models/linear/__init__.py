"""Least squares, ridge and linear support vector regression."""
