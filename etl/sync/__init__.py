"""The job kind that copies a table of an outside database into a dataset."""
