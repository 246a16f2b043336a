"""Cleaning and sentence splitting, with offsets that lead back to the cell."""
