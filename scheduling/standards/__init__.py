"""Coding standards for SQL. The `rules` import SQLGlot, so they are imported only where they are needed."""
