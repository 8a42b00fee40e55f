"""The pandas executor: Arrow-backed DataFrames, a batch at a time, on every core."""
