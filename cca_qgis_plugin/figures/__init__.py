"""Colours, class breaks, and each chart described once, as data."""
