"""What a table shows before any model is fitted: groups, time, copied rows and leaks."""
