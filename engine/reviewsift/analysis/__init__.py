"""The result of an analysis: its tables, and the queries on them."""

from reviewsift.analysis.facade import Analysis, load, save_tables

__all__ = ["Analysis", "load", "save_tables"]
