"""Spatial statistics: neighbours, autocorrelation and the count model."""
