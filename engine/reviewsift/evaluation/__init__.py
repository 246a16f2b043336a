"""Metrics, and the data of the research pages."""
