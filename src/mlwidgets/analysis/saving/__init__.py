"""A tuning as a file: written by hand or automatically, and restored on any table."""
