"""The ASOTE paper's models: aspects first, then one encoder pass per aspect."""
