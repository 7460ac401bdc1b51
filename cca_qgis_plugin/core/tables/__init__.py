"""Tables as people save them, and the meaning of their cells."""
