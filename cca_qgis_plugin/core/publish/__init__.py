"""What may be published, and whom to screen first."""
