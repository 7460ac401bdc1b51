"""From case records and populations to standardised rates."""
