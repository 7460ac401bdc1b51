"""What the algorithms share: parameters, reading, writing and errors."""
