"""Tables as their sources give them."""
