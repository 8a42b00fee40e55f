from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Code
from etl.operators.parsing import Source
from etl.operators.wording import shortened
from workbench.engine.definitions import Definition
from workbench.engine.errors import placed


class SqlSettings(Definition):
    sql: Source


class RunSql(Operator[SqlSettings]):
    name = "sql"
    label = "SQL"
    group = "Combine"
    icon = "sql"
    help = _("Runs one SELECT over the connected inputs.")
    takes_more = True
    expands = "sql"
    settings = SqlSettings
    controls = (Code("sql", _("Query"), "sql", help=_("Each input is a table named by its node's id.")),)

    def lower(self, settings: SqlSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        from workbench.engine.language.queries import compile_query

        tables = dict(zip(scope.input_ids, inputs, strict=True))
        relations = {id: table.relation for id, table in tables.items()}
        with placed("sql"):
            query = compile_query(
                settings.sql, relations, scope.macros, [id for id in tables if tables[id].ordered]
            )
        notes = {
            name: tables[id].notes[field]
            for name, (id, field) in query.passed.items()
            if field in tables[id].notes
        }
        return Table(query.relation, notes, query.ordered)

    def summary(self, settings: SqlSettings) -> str:
        return shortened(" ".join(settings.sql.split()))

    def written(self, settings: dict[str, Any]) -> list[Any]:
        return [settings.get("sql")]
