"""Briefs, workbooks and table files."""
