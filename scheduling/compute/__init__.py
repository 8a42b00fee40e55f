"""Compute sources: the Spark clusters on which bound projects run."""
