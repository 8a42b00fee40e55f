"""Whether a table may take a delivery, and whether it holds each value as it is."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
from django.utils.translation import gettext

from etl.connections import zones
from etl.connections.drivers.base import Session
from etl.connections.grants import ADVICE
from etl.connections.models import Connection, TableGrant
from etl.connections.tables import Column, Table
from etl.delivery.definition import Destination
from workbench.engine.errors import UserError
from workbench.engine.types import BOOLEAN, FLOAT, INTEGER, MAX_PRECISION, TIMESTAMP, Field, can_fit, decimal
from workbench.projects.models import Project

FLOAT_DIGITS = 17


def mark_of(project: Project, code: str) -> str:
    """The comment by which a delivery knows its own table, even from another that has taken its name."""
    return f"Made by the Tagloom delivery {project.home.code}.{code}"


def examine(
    session: Session, destination: Destination, grant: TableGrant, fields: Sequence[Field], mark: str
) -> Table | None:
    """The table, or None if it is to be made. Raises if the delivery cannot go there."""
    for name in (destination.name, *(field.name for field in fields)):
        if len(name.encode()) > session.longest_name:
            raise UserError(
                gettext("“{name}” is longer than the {longest_name} bytes of a name there.").format(
                    name=name, longest_name=session.longest_name
                )
            )
    if (table := session.describe(destination.space, destination.name)) is None:
        if grant.table:
            raise UserError(
                gettext(
                    "There is no table {destination}, or the connection's account may not see it."
                ).format(destination=destination)
            )
        return None
    if not grant.table and table.comment != mark:
        raise UserError(
            gettext(
                "{destination} exists, and this delivery did not create it. Choose another name. {advice}"
            ).format(destination=destination, advice=ADVICE)
        )
    if not table.is_transactional:
        raise UserError(
            gettext(
                "{destination} is a view, or has no transactions, so a failure could not be undone."
            ).format(destination=destination)
        )
    anew = "" if grant.table else " " + gettext("If the table is dropped, the next run makes it anew.")
    for field in fields:
        if (column := table.columns.get(field.name)) is None:
            raise UserError(
                gettext("{destination} has no column “{name}”. Add it there, or leave it out.{anew}").format(
                    destination=destination, name=field.name, anew=anew
                )
            )
        if column.trait == "binary" or not can_fit(field.type, sent_as(field, column).type):
            raise UserError(
                gettext("“{name}” is {type}, but {native} in {destination}.{anew}").format(
                    name=field.name, type=field.type, native=column.native, destination=destination, anew=anew
                )
            )
    if destination.mode == "replace" and (others := session.emptied_with(table)):
        raise UserError(
            gettext("Deleting the rows of {destination} would also change {others}. Upsert instead.").format(
                destination=destination, others=", ".join(others)
            )
        )
    if destination.mode == "upsert":
        key, names = set(destination.key), {field.name for field in fields}
        if key not in map(set, table.keys):
            raise UserError(
                gettext("{destination} has no unique key on exactly {key}.{anew}").format(
                    destination=destination, key=", ".join(destination.key), anew=anew
                )
            )
        rivals = [other for other in table.keys if names & set(other) and not key <= set(other)]
        if rivals and session.upserts_by_any_key:
            raise UserError(
                gettext(
                    "{destination} is also unique on {names}, by which an upsert there could overwrite "
                    "another row. Replace its rows instead, or leave those fields out."
                ).format(destination=destination, names=", ".join(rivals[0]))
            )
    return table


def sent_as(field: Field, column: Column) -> Field:
    """MySQL's booleans are integers."""
    is_flag = (
        field.type == BOOLEAN and column.type == INTEGER and column.native.startswith(("tinyint", "bit"))
    )
    if column.trait == "unbounded" and field.type.is_number:
        is_finer = (FLOAT_DIGITS if field.type == FLOAT else field.type.scale) > column.fraction
        return Field(field.name, decimal(MAX_PRECISION, column.fraction)) if is_finer else field
    return field if is_flag else Field(field.name, column.type)


def for_column(values: pa.ChunkedArray, column: Column, zone: ZoneInfo, connection: Connection) -> pa.Array:
    """The values are of the column's own type here. Databases round what is finer, and say nothing."""
    values = values.combine_chunks()
    kept = values
    if column.type == TIMESTAMP:
        try:
            values = zones.move(values, zone, zones.zone_of(column, connection))
        except ValueError as error:
            raise UserError(f"A time of “{column.name}” cannot be delivered. {error}.") from None
        kept = pc.floor_temporal(values, 10 ** (6 - column.fraction), "microsecond")
    elif column.trait == "single":
        kept = values.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    if kept is not values:
        changed = values.filter(pc.and_(pc.not_equal(kept, values), pc.equal(values, values)))
        if len(changed):
            raise UserError(f"The column “{column.name}” is {column.native}, which would round {changed[0]}.")
    return values
