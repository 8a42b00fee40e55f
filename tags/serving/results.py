"""Which result is served to a key, and that result's index."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from tags.entities.wholeness import shows_all_rows_of
from tags.serving.errors import Refusal
from workbench.catalog import reading
from workbench.catalog.models import Dataset, Version
from workbench.engine.budget import Budget
from workbench.engine.relation import Relation
from workbench.engine.values import Value
from workbench.projects import access
from workbench.projects.limits import Limits
from workbench.projects.models import User
from workbench.ui.budgets import work_budget

if TYPE_CHECKING:
    import pyarrow as pa

    from workbench.engine import indexes

INDEXES_KEPT = 2000
RETRY = {"Retry-After": "10"}


@cache
def kept() -> "indexes.Cache":
    from workbench.engine.indexes import Cache  # Only work on rows imports the data stack.

    return Cache(settings.INDEX_BYTES, INDEXES_KEPT)


def budget() -> Budget:
    return work_budget(settings.PREVIEW_BYTES)


def released() -> QuerySet[Version]:
    """The greatest business date first, so that a backfill never takes over."""
    return Version.objects.filter(held="").order_by("-business_date", "-number")


def with_served(datasets: QuerySet[Dataset], day: date | None) -> QuerySet[Dataset]:
    """`served` is a version's id. One statement finds them all, so they are of one moment."""
    versions = released().filter(dataset=Coalesce(OuterRef("view_of"), OuterRef("pk")))
    versions = versions.filter(business_date=day) if day else versions
    return datasets.annotate(served=Subquery(versions.values("pk")[:1]))


def versions_by_id(ids: Iterable[int | None]) -> dict[int, Version]:
    return (
        Version.objects.filter(expired=False)
        .only("business_date", "created_at", "amended", "withdrawn", "dataset")
        .in_bulk(set(ids) - {None})
    )


@dataclass(frozen=True)
class Result:
    """One version, as far as `limits` go, which the read path has given for this very request."""

    user: User
    dataset: Dataset
    version: Version
    limits: Limits

    def __post_init__(self) -> None:
        if self.limits.columns is not None and self.limits.hidden(name for name, _ in self.dataset.schema):
            raise access.refusal(self.user, access.Action.READ, self.dataset)

    @property
    def day(self) -> date:
        assert self.version.business_date
        return self.version.business_date

    @property
    def rows_key(self) -> Hashable:
        """Tags that show one dataset have the same rows, unless a grant leaves some out."""
        part = (self.dataset.pk, *self.dataset.view_fields, self.limits.rows) if self.limits.rows else ()
        return (
            self.version.pk,
            self.version.created_at,
            self.version.amended,
            *self.dataset.view_fields[:1],
            part,
        )

    def refuse_if_withdrawn(self) -> None:
        if self.version.withdrawn:
            raise Refusal(503, "withdrawn", self.version.refusal, RETRY)

    def require_known(self, id: Value | None, has_row: bool, several: bool = False) -> None:
        """Refuses where a row that a grant hides could change the answer, whether or not there is one."""
        if not self.limits.rows or id is None or (has_row and not several):
            return
        if not shows_all_rows_of(id, self.dataset, self.limits):
            raise access.Forbidden(
                f"A grant lets only some rows of {self.dataset} be read, and the others could change this "
                "answer. Leave it out, or request permission for all its rows."
            )

    def ids(self) -> "indexes.Ids":
        from workbench.engine.indexes import Ids, column_of

        return kept().get(self.rows_key, lambda: Ids.of(column_of(self._rows(), "id", budget()), budget()))

    def values(self) -> "pa.ChunkedArray":
        from workbench.engine.indexes import column_of

        key = (self.rows_key, "value", *self.dataset.view_fields)
        return kept().get(key, lambda: column_of(self._rows(), "value", budget()))

    def _rows(self) -> Relation:
        snapshot = reading.read_version(self.user, self.dataset, self.version.pk, self.limits)
        if snapshot.limits != self.limits:
            raise Refusal(503, "try_again", f"The grant to read {self.dataset} has just changed.", RETRY)
        return snapshot.relation


def no_result(dataset: Dataset, day: date | None) -> reading.NoRows:
    return reading.NoRows(f"{dataset} has no released result{f' for {day}' if day else ' yet'}.")
