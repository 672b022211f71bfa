"""The picture of an additive model."""
