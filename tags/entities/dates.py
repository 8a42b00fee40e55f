"""Which result stands for a business date, and the latest date that is worth looking at."""

from collections.abc import Iterable
from datetime import date

from django.utils.translation import gettext

from scheduling.kinds import Use
from scheduling.lineage import name_for, writers_of
from scheduling.readiness import result_is_owed
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.projects.models import Project, User

DATES_TRIED = 31


def read_for(batch: reading.Batch, dataset: Dataset, day: date | None) -> reading.Snapshot:
    """An earlier result stands in only for one that was never planned. Otherwise it raises `NoRows`."""
    snapshot = batch.read_as_of(dataset, day)
    if day and (found := snapshot.version.business_date) and found < day:
        for writer in writers_of([dataset]):
            if result_is_owed(writer, day):
                name = name_for(batch.user, writer)
                raise reading.NoRows(
                    gettext("{name} has no result for {day}, though one is planned. Run it first.").format(
                        name=name, day=day
                    )
                )
    return snapshot


def latest_date(user: User, project: Project, uses: Iterable[Use]) -> date:
    named = list({reading.find_dataset(user, project, use.reference) for use in uses})
    return latest_date_of(reading.Batch(user, named), project, named)


def latest_date_of(batch: reading.Batch, project: Project, named: Iterable[Dataset]) -> date:
    """The latest business date for which all of them can be read. Raises `NoRows` if there is none."""
    dated = list({each.view_of_id or each.pk: each for each in named if each.per_date}.values())
    days = {day for dataset in dated for day in batch.business_dates(dataset)[:DATES_TRIED]}
    errors = []
    for day in sorted(days, reverse=True)[:DATES_TRIED] or [project.yesterday()]:
        try:
            found = [read_for(batch, dataset, day) for dataset in dated]
        except reading.NoRows as error:
            errors.append(error)
        else:
            return day if any(each.version.rows for each in found) else _before_empty(batch, dated, day)
    raise errors[0]


def latest_with_rows(user: User, named: Iterable[Dataset]) -> date | None:
    """On which any of them has rows."""
    days = (reading.latest_date_with_rows(user, each) for each in named if each.per_date)
    return max(filter(None, days), default=None)


def _before_empty(batch: reading.Batch, dated: list[Dataset], empty: date) -> date:
    """Nightly runs over old data leave empty results after the last that is worth looking at."""
    day = latest_with_rows(batch.user, dated) or empty
    try:
        for dataset in dated:
            read_for(batch, dataset, day)
    except reading.NoRows:
        return empty
    return day
