"""Readers of labelled data, and its splits."""
