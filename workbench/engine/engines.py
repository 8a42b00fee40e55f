"""The engines that can execute a plan."""

from enum import StrEnum


class Engine(StrEnum):
    PANDAS = "pandas"
    DUCKDB = "duckdb"
    SPARK = "spark"

    @property
    def label(self) -> str:
        return {"pandas": "pandas", "duckdb": "DuckDB"}.get(self, self.capitalize())


LOCAL_ENGINES = (Engine.PANDAS, Engine.DUCKDB)
"""Those that run in the worker itself."""
