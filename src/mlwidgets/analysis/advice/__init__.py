"""What would improve a model, measured on its own folds."""
