"""Corrections of single mentions: their sentiment, topic or problem, or their removal from the counts."""
