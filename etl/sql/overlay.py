"""The tables as a running script sees them: one stored version of each, under its own writes so far."""

from collections.abc import Container, Sequence

from django.utils.translation import gettext

from scheduling.committing import rule_for
from scheduling.context import RunContext
from scheduling.kinds import Update
from workbench.catalog import merging
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile, Scan
from workbench.engine.relation import Relation
from workbench.projects import access


class Overlay:
    """An update is merged here only if its result is read, since the commit merges it in any case."""

    def __init__(self, context: RunContext, writer: str, appended: Container[str]) -> None:
        self._context, self._writer, self._appended = context, writer, appended
        self._stored: dict[str, Relation] = {}
        self._merged: dict[str, Sequence[DataFile]] = {}
        self._unmerged: dict[str, list[Update]] = {}

    def add(self, update: Update) -> None:
        name = str(update.dataset)
        if update.mode == "full":
            self._merged[name], self._unmerged[name] = update.batch.files, []
        else:
            self._unmerged.setdefault(name, []).append(update)

    def scan(self, table: Dataset) -> Relation:
        if table.view_of and ((shown := str(table.view_of)) in self._appended or shown in self._unmerged):
            raise UserError(
                gettext(
                    "{table} shows {shown} without this script's writes to it. Read {shown} itself."
                ).format(table=table, shown=shown)
            )
        if not table.pk or str(table) in self._appended or str(table) in self._unmerged:
            return Relation.scan(table.fields, self.files(table))
        return self.stored(table)

    def files(self, table: Dataset) -> Sequence[DataFile]:
        name, context, saved = str(table), self._context, table if table.pk else None
        updates, self._unmerged[name] = self._unmerged.get(name, []), []
        if name not in self._merged:
            stored = self.stored(table).plan if saved else Scan((), ())
            if not isinstance(stored, Scan):
                raise access.refusal(context.user, access.Action.READ, table)
            self._merged[name] = stored.files
            if name in self._appended:
                # A rerun that saw the rows which it takes back could skip them as being there already.
                nothing = merging.Batch(merging.Target.of(table), [])
                updates.insert(0, Update(table, nothing, "incremental", None, self._writer, []))
        for update in updates:
            rule = rule_for(update, context)
            prepared = merging.prepare(context.stage, update.batch, rule, self._merged[name], None, saved)
            self._merged[name] = prepared.content.files
        return self._merged[name]

    def stored(self, table: Dataset) -> Relation:
        if str(table) not in self._stored:
            relation = self._context.read(str(table)).relation
            if missing := [field.name for field in table.fields if field.name not in relation.names]:
                raise UserError(
                    gettext("{table} was written before it had “{missing}”. Run its job first.").format(
                        table=table, missing=missing[0]
                    )
                )
            self._stored[str(table)] = relation
        return self._stored[str(table)]
