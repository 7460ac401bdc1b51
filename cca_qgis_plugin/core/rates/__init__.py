"""Standardised rates and their limits: functions of the cube."""
