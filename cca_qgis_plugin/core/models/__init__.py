"""Learners, their validation, and the model file."""
