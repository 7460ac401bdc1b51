"""Rates, smoothing, trends and clusters."""
