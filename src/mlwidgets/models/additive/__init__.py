"""The additive model: a curve for each column, and surfaces for a few pairs."""
