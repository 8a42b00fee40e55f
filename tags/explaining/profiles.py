"""All that is known of one entity: its tags and audiences on a date, and any one of them over time."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from django.db.models import QuerySet
from django.utils.translation import gettext, pgettext

from tags.entities.dates import read_for
from tags.explaining.stored import Inquiry, said
from tags.models import Audience
from workbench.catalog import datasets, reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.ui.cells import Heading

DATES_IN_HISTORY = 30


@dataclass(frozen=True)
class Entry:
    dataset: Dataset
    category: str = ""
    day: date | None = None
    has: bool = False
    """A value, or a place in the audience."""
    text: str = ""
    problem: str = ""


@dataclass(frozen=True)
class Spell:
    """Consecutive results that say the same."""

    first: Entry
    last: Entry
    results: int


def tags(inquiry: Inquiry, day: date | None) -> list[Entry]:
    batch = reading.Batch(inquiry.user, [tag.dataset for tag in inquiry.tags])
    views: dict[tuple[int, str], list[reading.Snapshot]] = defaultdict(list)
    for dataset in (tag.dataset for tag in inquiry.tags if tag.dataset.view_of_id):
        with suppress(UserError):  # Its entry says why.
            if (snapshot := read_for(batch, dataset, day)).limits.is_whole:
                views[snapshot.version.pk, dataset.view_fields[0]].append(snapshot)
    for snapshots in views.values():
        with suppress(UserError):
            inquiry.fetch_together(snapshots)
    return [_entry(inquiry, batch, tag.dataset, day, tag.heading, tag.category) for tag in inquiry.tags]


def audiences(inquiry: Inquiry, day: date | None) -> list[Entry]:
    """Those that it is in come first."""
    batch = reading.Batch(inquiry.user, results := list(audience_results(inquiry)))
    found = [_entry(inquiry, batch, each, day) for each in results]
    return sorted(found, key=lambda entry: (not entry.has, bool(entry.problem)))


def audience_results(inquiry: Inquiry) -> QuerySet[Dataset]:
    made = Audience.objects.filter(project=inquiry.project, traits__entity_type__code=inquiry.type_code)
    found = inquiry.project.datasets.filter(code__in=made.values("code")).select_related("project")
    return access.restrict(found, inquiry.user, access.Action.VIEW).order_by("name")


def history(inquiry: Inquiry, dataset: Dataset) -> list[Spell]:
    """The latest first."""
    heading = next(iter(datasets.headings(dataset)[1:]), None)
    batch = reading.Batch(inquiry.user, [dataset])
    days = batch.business_dates(dataset)[:DATES_IN_HISTORY]
    entries = (_entry(inquiry, batch, dataset, day, heading) for day in days)
    alike = (list(same) for _, same in groupby(entries, lambda entry: (entry.text, entry.problem)))
    return [Spell(same[-1], same[0], len(same)) for same in alike]


def _entry(
    inquiry: Inquiry,
    batch: reading.Batch,
    dataset: Dataset,
    day: date | None,
    heading: Heading | None = None,
    category: str = "",
) -> Entry:
    try:
        snapshot = read_for(batch, dataset, day)
        if heading:
            text = said(values := inquiry.values_in(snapshot), heading)
            return Entry(
                dataset, category, snapshot.version.business_date, bool(values), text or gettext("No value")
            )
        is_in = bool(inquiry.rows_in(snapshot))
        return Entry(
            dataset,
            category,
            snapshot.version.business_date,
            is_in,
            pgettext("membership", "In") if is_in else pgettext("membership", "Not in"),
        )
    except UserError as error:
        return Entry(dataset, category, day, problem=str(error))
