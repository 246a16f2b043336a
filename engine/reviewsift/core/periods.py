"""The calendar periods of trends. This module imports nothing, so the command line can list them."""

PERIODS = {"week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}  # name to polars interval
