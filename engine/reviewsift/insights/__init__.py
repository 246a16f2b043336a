"""Rankings, statistics, evidence and search, computed from the mentions and reviews."""
