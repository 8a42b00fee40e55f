"""Canvases over small stored tables, with no database."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from etl.canvas.definition import Node
from etl.canvas.resolution import resolve
from etl.canvas.running import run_canvas
from etl.operators.base import Scope, Table
from tests.engine.support import stored
from workbench.catalog.datasets import Note
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.macros import Macros
from workbench.engine.types import Type


@dataclass(frozen=True)
class Data:
    header: str
    """As in “id integer, price decimal(5,2)”."""
    rows: list = field(default_factory=list)
    comments: dict = field(default_factory=dict)
    ordered: bool = True

    def store(self, folder):
        pairs = (each.rsplit(" ", 1) for each in self.header.split(", "))
        files = [self.rows] if self.rows else []
        relation = stored(folder, {name: Type.parse(type) for name, type in pairs}, *files)
        return Table(relation, {name: Note(text) for name, text in self.comments.items()}, self.ordered)


def column(type, *values):
    return Data(f"x {type}", [(value,) for value in values])


def header_of(table):
    return ", ".join(f"{field.name} {field.type}" for field in table.relation.fields)


def node(id, op, *inputs, **settings):
    return Node.parse({"id": id, "op": op, "from": list(inputs), **settings})


def source(id):
    return node(id, "input", dataset=id)


def scope_of(tables):
    def open_dataset(reference):
        if reference not in tables:
            raise UserError(f"There is no dataset “{reference}”.")
        return tables[reference]

    return Scope(Macros(date(2024, 3, 10)), open_dataset)


def scope_over(folder=Path(), **datasets):
    """The folder is needed only if they have rows."""
    return scope_of({code: data.store(folder) for code, data in datasets.items()})


def apply(folder, op, settings, *inputs):
    """One resolved node, over inputs called a, b and c."""
    datasets = dict(zip("abc", inputs, strict=False))
    nodes = [*map(source, datasets), node("it", op, *datasets, **settings)]
    return resolve(nodes, scope_over(folder, **datasets))["it"]


def remarks_of(table, engine=Engine.DUCKDB):
    return [remark for audit in table.audits for remark in audit.judge(rows(audit.plan, engine))]


@dataclass
class Run:
    written: dict = field(default_factory=dict)
    counts: list = field(default_factory=list)
    remarks: list = field(default_factory=list)

    def of(self, nodes, scope, engine):
        def write(resolved, tables):
            named = (table.rename_columns(resolved.table.relation.names) for table in tables)
            self.written[resolved.settings.dataset] = [row for table in named for row in table.to_pylist()]

        run_canvas(
            resolve(nodes, scope),
            write,
            engine,
            Budget(),
            lambda id, count, seconds: self.counts.append((id, count)),
            lambda id, remark: self.remarks.append((id, remark.text)),
        )
        return self
