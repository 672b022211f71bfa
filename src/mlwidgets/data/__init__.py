"""File or frame to typed table, notes and splits."""
