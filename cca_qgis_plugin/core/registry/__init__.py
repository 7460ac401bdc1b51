"""From case records and populations to the cube of cases and person-years."""
