"""The whole study, its sample data and its libraries."""
