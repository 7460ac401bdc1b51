"""The count model in space and time: its terms, its solver, and what is mapped from it."""
