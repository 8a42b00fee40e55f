"""Replaces or upserts a table's rows in one transaction. Done twice, either leaves what it left once."""

from contextlib import closing
from datetime import date

import pyarrow as pa
from django.db import transaction
from django.db.models import Q, QuerySet

from etl.connections.drivers import connect
from etl.connections.drivers.base import Session
from etl.connections.models import Shipment, TableGrant
from etl.connections.tables import Column
from etl.delivery import fitting
from etl.delivery.claims import give_way, require_live
from etl.delivery.definition import Destination
from scheduling.context import RunContext
from workbench.catalog import merging
from workbench.engine.arrow import Tables
from workbench.engine.errors import UserError
from workbench.engine.execution import stream
from workbench.engine.relation import Relation
from workbench.engine.targets import Batch, Target


def deliver(
    context: RunContext, relation: Relation, version: int, destination: Destination, grant: TableGrant
) -> None:
    """`version` is the id of what the relation reads."""
    job, space, name = context.run.job, destination.space, destination.name
    mark, names = fitting.mark_of(job.project, job.code), relation.names
    shipments = grant.connection.shipments.filter(schema=space, table=name)
    with connect(grant.connection, context.stage.budget) as session, session.writing(space, name):
        table = fitting.examine(session, destination, grant, relation.fields, mark)
        if table and (later := _later_date(context, shipments)):
            context.gave_way_to = later
            context.log(f"{destination} was left as it is: it holds a later delivery, for {later}.")
            return
        meanwhile = shipments.filter(job=job, business_date=_day(context), at__gte=context.run.started_at)
        if table and meanwhile.filter(version__gt=version).exists():
            give_way(context, str(destination))
            return
        columns = [
            table.columns[each.name] if table else Column(each.name, str(each.type), each.type)
            for each in relation.fields
        ]
        batch = _stage(context, relation, destination, columns)
        with closing(_rows(context, session, batch, columns)) as rows:
            if table is None:
                session.create(space, name, relation.fields, destination.key, mark, rows)
            elif destination.mode == "upsert":
                session.upsert(table, names, destination.key, rows)
            else:
                session.replace(table, names, rows)
        _commit(context, session, destination, shipments, version)
    if batch.repeated:
        context.log(f"Rows left out because a later one has the same key: {batch.repeated:,}.")
    act = "Created" if table is None else "Upserted into" if destination.mode == "upsert" else "Replaced"
    context.log(f"{act} {destination}: {sum(file.rows for file in batch.files):,} rows.")


def _day(context: RunContext) -> date | None:
    return context.run.business_date if context.follows_date else None


def _later_date(context: RunContext, shipments: QuerySet[Shipment]) -> date | None:
    run, last = context.run, shipments.order_by("pk").last()
    if run.insist or not (context.follows_date and last and last.business_date):
        return None
    # What was delivered before this run was due is older, whatever its date.
    is_premature = run.planned_at and run.started_at and last.at < run.planned_at <= run.started_at
    return last.business_date if last.business_date > run.business_date and not is_premature else None


def _stage(context: RunContext, relation: Relation, destination: Destination, columns: list[Column]) -> Batch:
    """By the rules of every write: each value fits, no key is NULL, and of one key the last row wins."""
    target = Target(str(destination), tuple(map(fitting.sent_as, relation.fields, columns)), destination.key)
    with closing(stream(relation.plan, context.engine, context.stage.budget)) as rows:
        mapping = {name: name for name in relation.names}
        return merging.stage_batch(context.stage, target, relation.fields, rows, mapping)


def _rows(context: RunContext, session: Session, batch: Batch, columns: list[Column]) -> Tables:
    zone, plan = context.run.job.project.zone, Relation.scan(batch.target.fields, batch.files).plan
    with closing(stream(plan, budget=context.stage.budget)) as tables:
        for table in tables:
            pairs = zip(table.columns, columns, strict=True)
            arrays = [
                fitting.for_column(values, column, zone, session.connection) for values, column in pairs
            ]
            yield pa.table(arrays, names=table.column_names)


def _commit(
    context: RunContext,
    session: Session,
    destination: Destination,
    shipments: QuerySet[Shipment],
    version: int,
) -> None:
    with transaction.atomic():
        require_live(context)
        shipment = session.connection.shipments.create(
            schema=destination.space,
            table=destination.name,
            business_date=_day(context),
            job=context.run.job,
            version=version,
        )
    try:
        session.commit()
    except session.errors as error:
        if session.explain(error)[1]:
            raise UserError(
                f"The connection {destination.connection} was lost during the commit, so {destination} has "
                "either all of this delivery or none of it. Running it again is safe."
            ) from None
        shipment.delete()
        raise
    shipments.filter(Q(job=context.run.job) | Q(job=None), pk__lt=shipment.pk).delete()
