"""Priorities, suppression and pages of maps."""
