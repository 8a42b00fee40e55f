"""The Smart ETL node of a workflow."""
