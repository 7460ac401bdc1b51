"""Measurements of speed and accuracy. Run them through the Makefile."""
