"""What a clustering's groups are like."""
