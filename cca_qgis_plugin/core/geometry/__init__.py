"""Measurement on the ground, for geometry in WGS 84 longitude and latitude."""
