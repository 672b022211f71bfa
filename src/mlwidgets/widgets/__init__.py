"""Explorers, their controls and the background worker."""
