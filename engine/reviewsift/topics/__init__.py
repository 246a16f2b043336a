"""Mentions in, topics out."""
