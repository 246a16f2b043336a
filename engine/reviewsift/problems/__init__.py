"""Problems: named clusters of complaints about one concrete fault."""
