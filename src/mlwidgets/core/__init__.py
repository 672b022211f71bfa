"""The core: a table under its options, split, fitted and swept. Features build on it."""
