import pytest


@pytest.fixture(autouse=True)
def duckdb_reads_even_a_few_rows(monkeypatch):
    """Or else the tests of its filters and projections would all run on pandas."""
    monkeypatch.setattr("workbench.engine.routing.SHORT_READ_ROWS", 0)
