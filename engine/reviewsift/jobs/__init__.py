"""Analyses that the dashboard runs in worker processes, and keeps."""
