"""Results to pictures and panels. No statistics happen here."""
