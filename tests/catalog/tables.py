"""A registered table, and short ways to write to it."""

from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime

import pyarrow as pa

from tests.workshop import Workshop
from workbench.catalog import datasets, merging, reading, writing
from workbench.catalog.merging import Origin, Rule, Target
from workbench.catalog.models import Dataset
from workbench.engine.arrow import arrow_type
from workbench.engine.budget import Budget
from workbench.engine.conditions import parse_condition
from workbench.engine.types import Field, Type


def fields(**types):
    return tuple(Field(name, Type.parse(type)) for name, type in types.items())


PAIR = fields(id="integer", value="text")


def rule(day=1, hour=None, mode="incremental", clean=None, writer="nightly", **options):
    """With an hour, it is one of several writes for its day."""
    planned_at = None if hour is None else datetime(2024, 3, day, hour, tzinfo=UTC)
    origin = Origin(writer, date(2024, 3, day), planned_at, whole_day=hour is None)
    return Rule(mode, origin, clean and parse_condition(clean), **options)


def batch(stage, target, rows, given=None, mapping=None):
    """Arrives two rows at a time."""
    given = given or target.fields
    columns = {
        each.name: pa.array([row[at] for row in rows], arrow_type(each.type)) for at, each in enumerate(given)
    }
    tables = (pa.table(columns)[at : at + 2] for at in range(0, len(rows), 2))
    return merging.stage_batch(stage, target, given, tables, mapping or {name: name for name in columns})


@dataclass(frozen=True)
class Table:
    shop: Workshop
    dataset: Dataset

    @classmethod
    def register(cls, shop, fields=PAIR, key=(), partition_by=()):
        made = datasets.register(
            shop.project, shop.user, "history", "History", "", fields, {}, partition_by, key, "Registered"
        )
        return cls(shop, made)

    def batch(self, stage, rows, **options):
        return batch(stage, Target.of(self.dataset), rows, **options)

    def prepare(self, stage, batch, rule, **options):
        return merging.prepare_for(self.shop.user, self.dataset, stage, batch, rule, **options)

    def commit(self, prepared):
        return merging.commit(self.shop.user, self.dataset, prepared, "Run 1")

    def apply(self, rows, rule, **options):
        """Gives the counts: deleted, replaced, added, repeated and held back. None if it was overtaken."""
        with writing.staging(Budget()) as stage:
            prepared = self.prepare(stage, self.batch(stage, rows, **options), rule)
            if prepared.overtaken_by:
                return None
            self.commit(prepared)
            return astuple(prepared.counts)

    def write(self, rows, *when, **how):
        return self.apply(rows, rule(*when, **how))

    def restore(self, number):
        return writing.restore(self.shop.user, self.dataset.versions.get(number=number))

    @property
    def rows(self):
        return self.shop.rows(self.dataset.code)

    @property
    def version(self):
        return writing.current_version(self.dataset)

    @property
    def files(self):
        return reading.data_files(self.version)
