"""A page of maps as a print layout."""
