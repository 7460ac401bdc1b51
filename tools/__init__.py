"""Scripts for developers. Run them through the Makefile."""
