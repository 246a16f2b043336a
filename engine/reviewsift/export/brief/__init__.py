"""The brief: one page per product. `content` builds the pages once, and each renderer only lays them out."""
