"""Table schemas, shared types, shards and atomic file writes."""
