"""Agglomerative clustering and silhouette-based cut selection."""
