"""The drawers that diagnose a model."""
