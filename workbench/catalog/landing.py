"""Stages what a table will hold once a file's rows have landed in it. Nothing here is committed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import pyarrow as pa

from workbench.catalog import merging
from workbench.catalog.merging import Batch, Counts, Origin, Rule, Target
from workbench.catalog.models import Version
from workbench.catalog.orders import LoadOrder
from workbench.catalog.reading import data_files
from workbench.catalog.writing import Content, Staging
from workbench.engine.appending import find_name, match_fields, widen
from workbench.engine.conditions import parse_condition
from workbench.engine.errors import UserError
from workbench.engine.execution import stream
from workbench.engine.marks import marked, marks_of
from workbench.engine.plan import DataFile
from workbench.engine.primary_keys import check_key
from workbench.engine.reading.report import counted, listed
from workbench.engine.reading.source import Reading
from workbench.engine.relation import Relation
from workbench.engine.types import TIMESTAMP, Field

MAX_PARTITIONS = 5000
_SAMPLES = 10
# A load has no business date: it is no rerun, and gives way to no later write.
_RULE = Rule("incremental", Origin("", date.min, None, whole_day=True), takes_back=False)


@dataclass(frozen=True)
class Landed:
    content: Content
    counts: Counts
    removed: list[tuple[Any, ...]] = field(default_factory=list)
    """The first of the rows that go and are not replaced."""


def content_of(version: Version) -> Content:
    return Content(version.fields, data_files(version), version.partition_by)


def in_words(counts: Counts) -> str:
    return f"{counted(counts.added, 'row')} added, {counts.replaced:,} replaced, {counts.deleted:,} removed."


@dataclass(frozen=True)
class Landing:
    stage: Staging
    order: LoadOrder
    name: str
    primary_key: Sequence[str]

    def replace(self, reading: Reading, partitioned_by: Sequence[str]) -> Landed:
        partition_by = self.order.partition_by
        if partition_by is None:
            partition_by = [name for name in partitioned_by if name in (each.name for each in reading.fields)]
        for name in partition_by:
            Relation.scan(reading.fields).column(name)
        files = self.stage.write(reading.fields, reading.tables(), partition_by)
        self._check_key(reading.fields, [], files)
        return Landed(Content(reading.fields, files, partition_by, reading.notes), Counts(added=reading.rows))

    def add(self, reading: Reading, base: Content) -> Landed:
        if self.order.partition_by not in (None, list(base.partition_by)):
            raise UserError("An append keeps the table's partition fields. Replace the table to change them.")
        match = match_fields(base.fields, reading.fields)
        fields, kept, report = match.fields, list(base.files), list(reading.notes)
        if fields != base.fields:
            kept = [wider for file in kept for wider in self._widen(file, base.fields, fields)]
            changes = ((old, new) for old, new in zip(base.fields, fields, strict=True) if old != new)
            report += [f"“{new.name}” was widened from {old.type} to {new.type}." for old, new in changes]
        rows = widen((table.select(match.order) for table in reading.tables()), fields)
        key = self._matched(fields, self.primary_key, "a key") if self.order.mode == "upsert" else []
        target = Target(self.name, fields, key, base.partition_by)
        batch = merging.stage_batch(
            self.stage, target, fields, rows, {each.name: each.name for each in fields}
        )
        if self.order.mode not in ("upsert", "partitions"):
            self._check_key(fields, kept, batch.files)
            content = Content(fields, [*kept, *batch.files], base.partition_by, report)
            return Landed(content, Counts(added=reading.rows))
        batch, rule = (batch, _RULE) if key else self._by_partition(batch)
        merged = merging.prepare(self.stage, batch, rule, kept, samples=_SAMPLES)
        if key != list(self.primary_key):
            self._check_key(fields, [], merged.content.files)
        report += [*merged.content.report, in_words(merged.counts)]
        content = Content(fields, merged.content.files, base.partition_by, report)
        return Landed(content, merged.counts, merged.samples["deleted"])

    def _matched(self, fields: Sequence[Field], default: Sequence[str], what: str) -> list[str]:
        names = [each.name for each in fields]
        if not (asked := self.order.match or default):
            raise UserError(f"{self.name} has no fields that are {what}. Choose them (--by).")
        places = [find_name(name, names) for name in asked]
        if None in places:
            raise UserError(
                f"{self.name} has no field “{asked[places.index(None)]}”. It has {listed(names)}."
            )
        return [names[at] for at in dict.fromkeys(places) if at is not None]

    def _by_partition(self, batch: Batch) -> tuple[Batch, Rule]:
        fields = batch.target.fields
        by = self._matched(fields, batch.target.partition_by, "partitions")
        chosen = Relation.scan(fields, batch.files).select({name: name for name in by})
        by_day = any(each.type == TIMESTAMP for each in chosen.fields)
        if by_day and len(by) > 1:
            raise UserError("A timestamp field stands for whole days: choose it alone (--by).")
        found: dict[merging.Partition, None] = {}
        for table in stream(chosen.plan, budget=self.stage.budget):
            table = pa.table([table.column(0).cast(pa.date32())], ["day"]) if by_day else table
            distinct = table.group_by(table.column_names).aggregate([])
            found |= dict.fromkeys(zip(*(column.to_pylist() for column in distinct.columns), strict=True))
            if len(found) > MAX_PARTITIONS:
                raise UserError(
                    f"The file has more than {MAX_PARTITIONS:,} values of {listed(by)}. Upsert by key."
                )
        if by_day and found:
            return batch, replace(
                _RULE, clean=parse_condition({"any": _days(by[0], [day for (day,) in found])})
            )
        return replace(batch, target=replace(batch.target, partition_by=by)), replace(
            _RULE, partitions=[*found]
        )

    def _check_key(self, fields: Sequence[Field], kept: Sequence[DataFile], new: Sequence[DataFile]) -> None:
        if self.primary_key:
            check_key(Target(self.name, tuple(fields), self.primary_key), kept, new, self.stage.budget)

    def _widen(self, file: DataFile, old: Sequence[Field], new: Sequence[Field]) -> list[DataFile]:
        """Not sorted again, since marks go by position."""
        rows = stream(Relation.scan(old, [file]).plan, budget=self.stage.budget)
        return marked(self.stage.write(new, widen(rows, new)), marks_of(file))


def _days(name: str, days: Sequence[Any]) -> list[dict[str, Any]]:
    """A test for each run of consecutive days."""
    spans: list[list[date]] = []
    for day in sorted(filter(None, days)):
        if spans and (day - spans[-1][1]).days == 1:
            spans[-1][1] = day
        else:
            spans.append([day, day])
    tests = [{"field": name, "op": "between", "value": [day.isoformat() for day in span]} for span in spans]
    return [*tests, *[{"field": name, "op": "empty"}] * (None in days)]
