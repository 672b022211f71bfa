"""A fitted model as plain arithmetic, and as a query or a workbook that does it."""
