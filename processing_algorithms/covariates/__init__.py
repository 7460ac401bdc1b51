"""Elevation, water and climate by district."""
