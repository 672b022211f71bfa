"""The estimator adapter, and one file per algorithm."""
