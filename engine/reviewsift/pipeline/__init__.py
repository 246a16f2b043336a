"""Runs the stages in order: in memory, on Ray, or on one review."""
