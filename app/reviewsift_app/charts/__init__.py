"""One chart per module. Each builds a figure from a table."""
