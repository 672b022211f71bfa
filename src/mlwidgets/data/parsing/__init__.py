"""What a column holds, and the steps that clean it."""
