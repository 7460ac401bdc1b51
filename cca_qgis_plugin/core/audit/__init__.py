"""Look once at the cube and the ledger for what would make a rate quietly wrong."""
