"""Zonal statistics, distance to water and station interpolation."""
