"""Formulas and queries, which are in DuckDB's dialect, as Spark SQL. What is not listed here is refused."""
