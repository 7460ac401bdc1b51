"""The spatial count model: its terms, its solver, and smoothing."""
