"""The ways in which an offline dataset is computed."""
