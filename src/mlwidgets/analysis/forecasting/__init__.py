"""Back-tests, forecasts, their notes and their scripts."""
