"""An explorer as one HTML file."""
