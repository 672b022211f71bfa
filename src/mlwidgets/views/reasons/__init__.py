"""The reasons for a prediction, and the effects of the features."""
