"""An outside table in one snapshot, read as a sync's fields."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import pyarrow as pa
from django.utils.translation import gettext

from etl.connections import grants, zones
from etl.connections.drivers import connect
from etl.connections.drivers.base import Session
from etl.connections.tables import Span, Table
from etl.sync import drift
from etl.sync.converting import Converter
from etl.sync.definition import Extract
from scheduling.models import Job
from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.types import Field, Kind
from workbench.projects.models import Project


@dataclass(frozen=True)
class Source:
    session: Session
    table: Table
    converter: Converter

    def read(self, fields: Sequence[Field], span: Span | None = None, limit: int | None = None) -> Tables:
        columns = [self.table.columns[field.name] for field in fields]
        with closing(self.session.read(self.table, columns, span, limit)) as tables:
            for batch in (batch for table in tables for batch in table.to_batches()):
                arrays = map(self.converter.convert, batch.columns, columns, (each.type for each in fields))
                yield pa.table(list(arrays), names=batch.schema.names)

    def there(self, name: str, moment: datetime) -> datetime:
        """A time of the project as the column holds it."""
        zone = zones.zone_of(self.table.columns[name], self.session.connection)
        return (
            moment if zone.key == self.converter.zone.key else zones.moved(moment, self.converter.zone, zone)
        )

    def day(self, name: str, day: date) -> Span:
        column = self.table.columns[name]
        if column.type.kind is Kind.TIMESTAMP:
            midnight = datetime.combine(day, time())
            return Span(column, self.there(name, midnight), self.there(name, midnight + timedelta(1)))
        return Span(column, values=spellings(day, column.type.kind))


def spellings(day: date, kind: Kind) -> list[date | int | str]:
    compact = f"{day:%Y%m%d}"
    return [compact, str(day)] if kind is Kind.TEXT else [int(compact) if kind is Kind.INTEGER else day]


@contextmanager
def opened(extract: Extract, project: Project, budget: Budget, job: Job | None = None) -> Iterator[Source]:
    """With a job, a refusal names the jobs that use what has changed."""
    connection, name = grants.readable(project, extract.table), extract.table
    with connect(connection, budget) as session:
        session.snapshot(name.space, name.name)
        if (table := session.describe(name.space, name.name)) is None:
            raise UserError(
                gettext("There is no table {name}, or the connection's account may not see it.").format(
                    name=name
                )
            )
        drift.refuse_changes(extract, table, job)
        yield Source(session, table, Converter(connection, project.zone, extract.unfit == "empty"))
