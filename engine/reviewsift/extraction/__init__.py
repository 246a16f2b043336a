"""Sentences in, mentions and sentence sentiment out."""
