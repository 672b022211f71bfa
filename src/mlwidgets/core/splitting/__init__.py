"""Which rows train, which test, and the folds."""
