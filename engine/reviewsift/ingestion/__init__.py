"""Converts review files to the reviews table."""
