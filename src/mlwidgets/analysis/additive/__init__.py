"""What is read off an additive model: its curves and surfaces, and what they add to rows."""
