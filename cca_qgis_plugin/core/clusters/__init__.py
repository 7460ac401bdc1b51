"""Neighbours, and tests of clustering."""
