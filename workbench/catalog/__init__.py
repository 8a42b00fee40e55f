"""Datasets, their versions, lookup tables, and the read and write paths."""
