"""What a regressor predicts, and why."""
