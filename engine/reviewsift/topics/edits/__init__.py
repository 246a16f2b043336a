"""The user's topic edits: their file format, and how they are applied."""
