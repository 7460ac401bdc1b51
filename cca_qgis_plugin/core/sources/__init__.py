"""The layouts of particular sources, which the general reader need not know."""
