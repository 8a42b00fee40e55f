"""Small stored tables for tests of the engine."""

import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlglot
from hypothesis import HealthCheck, settings

from workbench.engine.arrow import stored_schema
from workbench.engine.engines import LOCAL_ENGINES
from workbench.engine.expressions import Column, Formula
from workbench.engine.lineage import trace
from workbench.engine.plan import Bounds, DataFile, Project, Sql, stored_name
from workbench.engine.relation import Relation
from workbench.engine.types import Field
from workbench.engine.values import value_text

on_both_engines = pytest.mark.parametrize("engine", LOCAL_ENGINES)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def bounds_of(values):
    present = [value for value in values if value is not None]
    ends = [value_text(end(present)) if present else None for end in (min, max)]
    return Bounds(*ends, nulls=len(values) - len(present))


def write_file(folder, fields, rows, group_rows=None):
    columns = [[row[at] for row in rows] for at in range(len(fields))]
    path = Path(folder, f"{uuid.uuid4().hex}.parquet")
    table = pa.table(columns, schema=stored_schema(fields))
    pq.write_table(table, path, row_group_size=group_rows, store_decimal_as_integer=True)
    bounds = {stored_name(at): bounds_of(column) for at, column in enumerate(columns)}
    return DataFile(str(path), len(rows), path.stat().st_size, bounds)


def stored(folder, types, *files, group_rows=None):
    """A relation with the fields that `types` names, and one file for each list of rows."""
    fields = [Field(name, type) for name, type in types.items()]
    return Relation.scan(fields, [write_file(folder, fields, rows, group_rows) for rows in files])


def stored_values(folder, type, values):
    """A relation with the one field `x`."""
    return stored(folder, {"x": type}, [(value,) for value in values])


def formula(text, type, *operands):
    return Formula(sqlglot.parse_one(text, "duckdb"), operands, type, by_user=True)


def computed(plan, text, type):
    """A plan whose one column is a formula of all the columns of another."""
    return Project(plan, ((Column.new(type), formula(text, type, *plan.columns)),))


def query(text, types, *inputs):
    return Sql(inputs, sqlglot.parse_one(text, "duckdb"), tuple(map(Column.new, types)))


def nulls_last(row):
    return [(value is None, value) for value in row]


def origins(relation, scanned):
    """Its lineage, as in “x: t.a t.b; y:”."""
    flows = sorted(set(trace([("out", relation)], scanned.items())))
    return "; ".join(
        " ".join([f"{name}:", *(f"{f.source}.{f.source_column}" for f in flows if f.target_column == name)])
        for name in relation.names
    )
