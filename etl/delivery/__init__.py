"""The job kind that sends a dataset to a table, a folder or people."""
