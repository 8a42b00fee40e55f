from pathlib import Path

import pytest

from tests.engine.support import computed, on_both_engines, query, stored, stored_values
from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped
from workbench.engine.execution import rows
from workbench.engine.expressions import Compare
from workbench.engine.failures import BadValue, UnreadableFile
from workbench.engine.passes import optimise
from workbench.engine.plan import Limit, Scan
from workbench.engine.trees import bottom_up
from workbench.engine.types import FLOAT, INTEGER, TEXT


@pytest.fixture
def people(tmp_path):
    return stored(tmp_path, {"id": INTEGER, "name": TEXT, "secret": TEXT}, [(1, "a", "s")], [(2, "b", "t")])


@on_both_engines
def test_its_order_is_kept_and_its_results_take_their_types(people, engine):
    text = "SELECT a0, a1, 'nan'::DOUBLE FROM tagloom_input_0 ORDER BY a0 DESC"
    plan = query(text, [TEXT, TEXT, FLOAT], people.plan)
    assert rows(plan, engine) == [("2", "b", None), ("1", "a", None)]


@on_both_engines
def test_it_sees_its_own_inputs_and_nothing_else(people, engine):
    inner = query("SELECT a0 FROM tagloom_input_0", [INTEGER], people.plan, people.plan)
    text = "SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal"
    assert rows(query(text, [TEXT, TEXT], inner), engine) == [("tagloom_input_0", "a0")]


@on_both_engines
def test_it_cannot_read_even_the_file_of_its_own_input(people, engine):
    text = f"SELECT c2 FROM read_parquet('{people.plan.files[0].path}')"
    with pytest.raises(
        BadValue, match=r"^Formulas and queries can read only the inputs that are connected\.$"
    ):
        rows(query(text, [TEXT], people.select({"id": "id"}).plan), engine)


def test_a_failure_in_it_or_below_it_keeps_its_words(people):
    names = people.select({"name": "name"}).limit(1).plan
    for input in (names, computed(names, "a0", INTEGER)):
        with pytest.raises(BadValue, match=r"^“a” cannot be read as an integer\.$"):
            rows(query("SELECT a0 FROM tagloom_input_0", [INTEGER], input))


def test_a_filter_below_it_prunes_files(people):
    Path(people.plan.files[0].path).unlink()
    text, later = "SELECT a1 FROM tagloom_input_0", people.where(Compare("gt", people.column("id"), 1))
    assert rows(query(text, [TEXT], later.plan)) == [("b",)]
    with pytest.raises(UnreadableFile):
        rows(query(text, [TEXT], people.plan))


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("SELECT count(*) FROM tagloom_input_0", []),
        ("SELECT a1 FROM tagloom_input_0", ["c1"]),
        ("SELECT t.NAME FROM tagloom_input_0 AS t(id, name, secret) WHERE id > 1", ["c0", "c1"]),
        ("SELECT 1 FROM tagloom_input_0 AS l(id) JOIN tagloom_input_0 AS r(x, id) USING (id)", ["c0", "c1"]),
        ("SELECT max(z) FROM (SELECT * FROM tagloom_input_0) AS t(x, y, z)", ["c0", "c1", "c2"]),
        ("SELECT max(z) FROM (FROM tagloom_input_0) AS t(x, y, z)", ["c0", "c1", "c2"]),
        ("SELECT t FROM tagloom_input_0 AS t", ["c0", "c1", "c2"]),
        ("SELECT #3 FROM tagloom_input_0", ["c0", "c1", "c2"]),
        ("SELECT COLUMNS('2') FROM tagloom_input_0", ["c0", "c1", "c2"]),
        ("SELECT 1 FROM tagloom_input_0 AS l NATURAL JOIN tagloom_input_0 AS r", ["c0", "c1", "c2"]),
    ],
)
def test_only_the_columns_that_it_may_use_are_read(people, text, read):
    [scan] = (
        node for node in bottom_up(optimise(query(text, [TEXT], people.plan))) if isinstance(node, Scan)
    )
    assert [name for _, name in scan.reads] == read


def test_it_streams_and_stops_at_the_time_limit(tmp_path):
    source = stored_values(tmp_path, INTEGER, [1]).plan
    endless = "FROM range(1e15::BIGINT) WHERE range >= (SELECT max(a0) FROM tagloom_input_0)"
    assert rows(Limit(query(f"SELECT range {endless}", [INTEGER], source), 1), budget=Budget(60)) == [(1,)]
    with pytest.raises(Stopped, match="limit"):
        rows(query(f"SELECT max(hash(range) % 7) {endless}", [INTEGER], source), budget=Budget(0.2))
