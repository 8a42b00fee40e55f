"""Smart ETL: canvases and their operators."""
