"""The engines that can execute a plan."""

from enum import StrEnum


class Engine(StrEnum):
    PANDAS = "pandas"
    DUCKDB = "duckdb"
