import pytest

from tests.engine.support import stored
from workbench.engine.engines import Engine
from workbench.engine.execution import rows
from workbench.engine.expressions import Compare
from workbench.engine.types import INTEGER


def test_no_duckdb_is_started_for_the_few_rows_that_pruning_leaves(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.engine.routing.SHORT_READ_ROWS", 3)
    monkeypatch.delattr("duckdb.connect")
    numbers = stored(tmp_path, {"x": INTEGER}, [(1,), (2,)], [(3,), (4,)])
    assert rows(numbers.where(Compare("eq", numbers.column("x"), 4)).plan, Engine.DUCKDB) == [(4,)]
    with pytest.raises(AttributeError, match="connect"):
        rows(numbers.plan, Engine.DUCKDB)


def test_no_duckdb_is_started_for_a_page_of_a_small_table(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.engine.routing._SLIGHT_ROWS", 3)
    monkeypatch.delattr("duckdb.connect")
    assert rows(stored(tmp_path, {"x": INTEGER}, [(1,), (2,)]).sort("x", True).plan) == [(2,), (1,)]
    with pytest.raises(AttributeError, match="connect"):
        rows(stored(tmp_path, {"x": INTEGER}, [(1,), (2,), (3,)]).sort("x", True).plan)
