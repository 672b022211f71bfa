"""Caches, executors and the scheduler: how work is run, whatever it is."""
