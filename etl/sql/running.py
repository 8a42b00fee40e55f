"""Runs a script's statements in turn, and stages what they write."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.template.defaultfilters import pluralize

from etl.sql import rewriting
from etl.sql.definition import SqlDefinition
from etl.sql.mentions import Mentions
from etl.sql.overlay import Overlay
from etl.sql.parsing import parse_script
from etl.sql.resolution import Resolved, Resolver, name_in
from etl.sql.statements import Create, Fault, Insert, Set, Statement, blaming
from scheduling.context import RunContext
from scheduling.functions.calling import macros_of_run
from scheduling.kinds import Output, Result, Update
from scheduling.parameters import VALUE_LENGTH
from workbench.catalog import merging, reading
from workbench.catalog.merging import Batch, Partition, Target
from workbench.catalog.models import Dataset
from workbench.catalog.writing import Content
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.engine.plan import Aggregate
from workbench.engine.relation import Relation
from workbench.engine.values import value_text

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Done:
    resolved: Resolved
    count: int = 0
    update: Update | None = None
    first_rows: Sequence[tuple[Any, ...]] = ()
    """Those of a SELECT."""


class ScriptRun:
    """Tables go by their full names."""

    def __init__(self, definition: SqlDefinition, context: RunContext) -> None:
        self.definition, self.context, project = definition, context, context.run.job.project
        self.statements = parse_script(definition.script).statements
        inserts = (each for each in self.statements if isinstance(each, Insert))
        self.to_take_back = {name_in(project, each.table.text) for each in inserts if not each.overwrites}
        self.writer = f"{context.run.root.job} {context.run.node}"
        self.overlay = Overlay(context, self.writer, frozenset(self.to_take_back))
        self.resolver = Resolver(
            definition,
            project,
            macros_of_run(definition, context),
            lambda name: context.find(name)[0],
            self.overlay.scan,
        )
        self.updates: list[Update] = []
        times = Macros(context.run.business_date)
        self.defaults = {name: times.expand(text) for name, text in definition.defaults.items()}
        context.run.passed = dict(self.defaults)

    def results(self) -> list[Result]:
        self._open_inputs()
        for statement in self.statements:
            try:
                done = self.run(statement)
            except Fault as fault:
                raise UserError(self.definition.finding(str(fault), fault.span).message) from None
            if done.update or not done.resolved.target:
                self.context.end_step(self.title(statement), done.count)
                self.context.log(f"{self.title(statement)} gave {done.count:,} row{pluralize(done.count)}.")
        own = [table for name, table in self.resolver.tables.items() if name in self.resolver.renewed]
        outputs = [
            Output(
                each.code,
                Content(each.fields, self.overlay.files(each), each.partition_by),
                list(self.resolver.sources[str(each)]),
            )
            for each in own
        ]
        return [*outputs, *(each for each in self.updates if str(each.dataset) not in self.resolver.renewed)]

    def _open_inputs(self) -> None:
        """Whether they are dated decides which run this one repeats, so it is settled before any write."""
        for use in Mentions(self.definition).awaited:
            if name_in(self.resolver.project, use.reference) not in self.resolver.renewed:
                try:
                    self.overlay.stored(self.context.dataset(use.reference))
                except UserError as error:
                    raise UserError(use.finding(str(error)).message) from None

    def title(self, statement: Statement) -> str:
        table = f" {statement.table.text}" if isinstance(statement, Create | Insert) else ""
        return self.definition.finding(f"{statement.verb}{table}", statement.span).message

    def run(self, statement: Statement) -> Done:
        """Raises `Fault`."""
        resolved = self.resolver.resolve(statement)
        with blaming(statement.span):
            if isinstance(statement, Set):
                return self._set(statement.parameter.text, resolved)
            if resolved.target is None:
                return self._select(resolved)
            if isinstance(statement, Create) and not statement.renews and not self._fills(resolved):
                return Done(resolved)
            update = self._update(resolved, resolved.target)
        self.updates.append(update)
        self.overlay.add(update)
        return Done(resolved, sum(file.rows for file in update.batch.files), update)

    def _select(self, resolved: Resolved) -> Done:
        if (cluster := (budget := self.context.stage.budget).cluster) and resolved.relation:
            found = cluster.rows(resolved.relation.plan, budget).settled()
            is_set = isinstance(resolved.statement, Set)
            return Done(resolved, found.count(), first_rows=found.first() if is_set else ())
        count, first = 0, list[tuple[Any, ...]]()
        for table in self._stream(resolved.relation):
            columns = table[: settings.PREVIEW_ROWS - len(first)].columns
            first += zip(*(column.to_pylist() for column in columns), strict=True)
            count += len(table)
        return Done(resolved, count, first_rows=first)

    def _set(self, name: str, resolved: Resolved) -> Done:
        """With no row, or NULL, it has its default."""
        done = self._select(resolved)
        if done.count > 1:
            raise UserError(f"A parameter has one value, but the query gives {done.count:,} rows.")
        value = done.first_rows[0][0] if done.first_rows else None
        text = self.defaults[name] if value is None else value_text(value)
        if len(text) > VALUE_LENGTH or "\0" in text:
            raise UserError(f"A parameter's value has at most {VALUE_LENGTH:,} characters, and no NUL.")
        self.context.run.passed[name] = text
        return done

    def _fills(self, resolved: Resolved) -> bool:
        """Publishing makes the table, so IF NOT EXISTS … AS takes it as missing until it is first written."""
        table = resolved.target
        if table is None or resolved.relation is None or any(each.dataset is table for each in self.updates):
            return False
        return (
            not table.pk or not reading.versions(self.context.user, table).exclude(number=1, rows=0).exists()
        )

    def _update(self, resolved: Resolved, table: Dataset) -> Update:
        statement, name = resolved.statement, str(table)
        fields = resolved.relation.fields if resolved.relation else ()
        mapping = {field.name: field.name for field in fields}
        batch = merging.stage_batch(
            self.context.stage, Target.of(table), fields, self._stream(resolved.relation), mapping
        )
        update = Update(table, batch, "incremental", None, self.writer, list(resolved.sources))
        if isinstance(statement, Insert) and not statement.overwrites:
            if is_first := name in self.to_take_back:
                self.to_take_back.remove(name)
                rewriting.check_appending(update, self.context)
            return replace(update, takes_back=is_first)
        is_partial = isinstance(statement, Insert) and table.partition_by
        partitions = self._partitions(resolved, batch) if is_partial else []
        reads_itself = bool(table.pk) and table in resolved.sources
        if reads_itself and any(each.dataset == table and each.takes_back for each in self.updates):
            rewriting.check_copying(update, self.context)
        # Rows that took the place of others are not for a rerun to take back.
        writer = rewriting.overwriter(update.writer, partitions, reads_itself)
        update = replace(update, writer=writer, takes_back=False, partitions=partitions)
        return update if is_partial else replace(update, mode="full")

    def _partitions(self, resolved: Resolved, batch: Batch) -> list[Partition]:
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.

        names = batch.target.partition_by
        if len(resolved.fixed) == len(names):
            return [tuple(resolved.fixed[name] for name in names)]
        staged = Relation.scan(batch.target.fields, batch.files)
        produced = Aggregate(staged.plan, tuple(map(staged.column, names)), ())
        return rows(produced, self.context.engine, self.context.stage.budget)

    def _stream(self, relation: Relation | None) -> Iterator["pa.Table"]:
        from workbench.engine.execution import stream

        return stream(relation.plan, self.context.engine, self.context.stage.budget) if relation else iter(())
