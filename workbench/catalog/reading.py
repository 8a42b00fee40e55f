"""The one read path. Pages, previews, exports and runs all get rows here, on behalf of a user."""

import difflib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext

from workbench.catalog import discovery, limiting
from workbench.catalog.models import Dataset, StoredFile, Version
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.plan import Aggregate, Bounds, DataFile, Function, Measure, stored_name
from workbench.engine.relation import Relation
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.codes import split_reference
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import Project, User
from workbench.ui.budgets import work_budget


class NoRows(UserError):
    """Nothing was ever written, or nothing for that date."""


@dataclass(frozen=True)
class Snapshot:
    dataset: Dataset
    version: Version
    """Under limits, its count is of the rows that they leave, and it has no report."""
    relation: Relation
    """The rows and fields that may be read."""
    limits: Limits = WHOLE
    full_width: Relation | None = None

    def for_plans(self) -> "Snapshot":
        """With the hidden fields too, so that `*` and DISTINCT fail where they would give another result."""
        return replace(self, relation=self.full_width or self.relation)


def find_dataset(user: User, project: Project, reference: str) -> Dataset:
    """One whose structure they may know: they may view it, or it is discoverable."""
    home, code = split_reference(reference, project)
    if dataset := discovery.known(user).filter(project__code=home, code=code).first():
        return dataset
    others = discovery.known(user).filter(project__code=home).values_list("code", flat=True)
    close = difflib.get_close_matches(code, others, n=1, cutoff=0.75)
    hint = (
        " " + gettext("Did you mean “{name}”?").format(name=reference.removesuffix(code) + close[0])
        if close
        else ""
    )
    raise access.NotFound(
        gettext("There is no dataset {home}.{code}.{hint}").format(home=home, code=code, hint=hint)
    )


def find_datasets(user: User, project: Project, references: Iterable[str]) -> dict[str, Dataset]:
    """In one query, those that `find_dataset` would find."""
    names = {reference: split_reference(reference, project) for reference in references}
    found = discovery.known(user).filter(
        project__code__in={home for home, _ in names.values()}, code__in={code for _, code in names.values()}
    )
    by_name = {(each.project.code, each.code): each for each in found}
    return {reference: by_name[name] for reference, name in names.items() if name in by_name}


def readable(user: User) -> QuerySet[Dataset]:
    """In full."""
    return access.restrict(Dataset.objects.select_related("project"), user, Action.READ)


def structure(dataset: Dataset) -> Relation:
    """Its fields with no rows, which anyone who may view it may know."""
    return Relation.scan(dataset.fields)


def limits_for(user: User, dataset: Dataset) -> Limits:
    """How much of it they may read. Raises `Forbidden` if nothing."""
    if (limits := access.limits_on(user, dataset)) is None:
        raise access.refusal(user, Action.READ, dataset)
    if not limits.is_whole:
        limiting.check_fit(limits, dataset)
    if dataset.view_of:
        # A view has no runs, so this is where a grant that its project has lost takes effect.
        access.require(dataset.project.service_account, Action.READ, dataset.view_of)
        if dataset.view_of.restricted:
            access.require(dataset.owner, Action.READ, dataset.view_of)
    return limits


def limits_for_each(user: User, datasets: Sequence[Dataset]) -> dict[Dataset, Limits]:
    """Of those that they may read at all. It takes one query for all that they read whole."""
    named = Dataset.objects.filter(pk__in=[each.pk for each in datasets])
    whole = access.restrict(named, user, Action.READ).values_list(
        "pk", "view_of__project", "view_of__restricted"
    )
    shown = {pk: (home, restricted) for pk, home, restricted in whole}
    found = {}
    for dataset in datasets:
        # A service account reads all of its own project, so such a view needs no more.
        if shown.get(dataset.pk) in ((None, None), (dataset.project_id, False)):
            found[dataset] = WHOLE
        else:
            with suppress(access.Forbidden):
                found[dataset] = limits_for(user, dataset)
    return found


def vouched(owner: User, source: Dataset) -> Limits:
    """A service account reads all of its project, so of restricted data only what the job's owner may."""
    return limits_for(owner, source) if source.restricted else WHOLE


def versions(user: User, dataset: Dataset, *, in_part: bool = False) -> QuerySet[Version]:
    """Latest business date first, and within a date the current version first.

    They have counts and files, so they are for those who read it all. `in_part` is only for choosing one.
    """
    if not (limits_for(user, dataset).is_whole or in_part):
        raise access.refusal(user, Action.READ, dataset)
    return _versions(dataset)


def _versions(dataset: Dataset) -> QuerySet[Version]:
    return dataset.stored.versions.order_by("-business_date", "-number")


def business_dates(user: User, dataset: Dataset) -> list[date]:
    limits_for(user, dataset)
    return _dates(dataset)


def _dates(dataset: Dataset) -> list[date]:
    dated = _versions(dataset).exclude(business_date=None).order_by("-business_date")
    return list(dated.values_list("business_date", flat=True).distinct())  # type: ignore[arg-type]


def latest_date_with_rows(user: User, dataset: Dataset) -> date | None:
    if limits_for(user, dataset).rows:
        return None
    found = _versions(dataset)
    later = found.filter(business_date=OuterRef("business_date"), number__gt=OuterRef("number"))
    return found.filter(~Exists(later), rows__gt=0).values_list("business_date", flat=True).first()


def read(user: User, dataset: Dataset, business_date: date | None = None) -> Snapshot:
    """The current rows. Of results kept per date, those of that date, or else of the greatest."""
    limits, found = limits_for(user, dataset), _versions(dataset)
    if business_date and dataset.per_date:
        found = found.filter(business_date=business_date)
    return _open(
        dataset,
        found,
        gettext(" for {business_date}").format(business_date=business_date) if business_date else "",
        limits,
    )


def read_as_of(
    user: User, dataset: Dataset, business_date: date, within: Limits = WHOLE, budget: Budget | None = None
) -> Snapshot:
    """Of results kept per date, those of that date or the latest before it. `within` narrows it further.

    `budget` is for counting the rows that limits leave.
    """
    limits, found = limits_for(user, dataset) & within, _versions(dataset)
    if dataset.per_date:
        found = found.filter(business_date__lte=business_date)
    wanted = gettext(" for {business_date} or earlier").format(business_date=business_date)
    return _open(dataset, found, wanted, limits, budget)


def read_version(
    user: User, dataset: Dataset, version_id: int, within: Limits = WHOLE, budget: Budget | None = None
) -> Snapshot:
    limits = limits_for(user, dataset) & within
    return _open(
        dataset, _versions(dataset).filter(pk=version_id), gettext(" with that version"), limits, budget
    )


class Batch:
    """Several reads for one request. It asks for the rights once, and views of a dataset share a version."""

    def __init__(self, user: User, datasets: Sequence[Dataset]) -> None:
        self.user = user
        self._limits = limits_for_each(user, datasets) if datasets else {}
        self._found: dict[tuple[int, date | None], tuple[Version, list[DataFile]]] = {}

    def business_dates(self, dataset: Dataset) -> list[date]:
        self._limits_on(dataset)
        return _dates(dataset)

    def read_as_of(self, dataset: Dataset, business_date: date | None) -> Snapshot:
        """With no date, the greatest."""
        limits, key = self._limits_on(dataset), (dataset.view_of_id or dataset.pk, business_date)
        if key not in self._found:
            found, wanted = _versions(dataset), ""
            if business_date and dataset.per_date:
                found = found.filter(business_date__lte=business_date)
                wanted = gettext(" for {business_date} or earlier").format(business_date=business_date)
            self._found[key] = (version := _first(dataset, found, wanted)), data_files(version)
        version, files = self._found[key]
        return _snapshot(dataset, copy(version), files, limits)

    def _limits_on(self, dataset: Dataset) -> Limits:
        if dataset not in self._limits:
            self._limits[dataset] = limits_for(self.user, dataset)
        return self._limits[dataset]


def side_by_side(views: Sequence[Snapshot]) -> Relation:
    """The stored fields, by their stored names, that views show of one version. Each is read whole."""
    version = views[0].version
    assert all(each.version == version and each.limits.is_whole for each in views)
    shown = {name: name for each in views for name in each.dataset.view_fields}
    return Relation.scan(version.fields, data_files(version)).select(shown)


def data_files(version: Version) -> list[DataFile]:
    # Every write and read does this for every file, so it makes no model instances and no paths.
    parts = version.parts.order_by("position").values_list(
        "file__name", "file__rows", "file__size", "file__bounds", "file__marks"
    )
    # Not by `expired`, which may have been set since the version was fetched.
    if not parts and version.rows:
        raise NoRows(f"The rows of {version} are no longer kept.")
    return _described(parts)


def files_in(stored: QuerySet[StoredFile]) -> list[DataFile]:
    return _described(stored.order_by("pk").values_list("name", "rows", "size", "bounds", "marks"))


def _described(parts: Iterable[tuple[Any, ...]]) -> list[DataFile]:
    return [
        DataFile(
            f"{settings.DATA_ROOT}{os.sep}{name}",
            rows,
            size,
            {column: Bounds(*each) for column, each in bounds.items()},
            tuple(map(tuple, marks)),
        )
        for name, rows, size, bounds, marks in parts
    ]


def _open(
    dataset: Dataset, candidates: QuerySet[Version], wanted: str, limits: Limits, budget: Budget | None = None
) -> Snapshot:
    version = _first(dataset, candidates, wanted)
    return _snapshot(dataset, version, data_files(version), limits, budget)


def _first(dataset: Dataset, candidates: QuerySet[Version], wanted: str) -> Version:
    if (version := candidates.first()) is None:
        raise NoRows(
            gettext("{dataset} has no result{wanted}. Run {stored} first.").format(
                dataset=dataset, wanted=wanted if dataset.per_date else "", stored=dataset.stored
            )
        )
    return version


def _snapshot(
    dataset: Dataset, version: Version, files: list[DataFile], limits: Limits, budget: Budget | None = None
) -> Snapshot:
    relation = Relation.scan(version.fields, files)
    if missing := [name for name in dataset.view_fields if dataset.view_of_id and name not in relation.names]:
        if not dataset.per_date:
            raise NoRows(
                gettext("{dataset} shows “{missing}”, which {version} lacks. Edit the logical table.").format(
                    dataset=dataset, missing=missing[0], version=version
                )
            )
        raise NoRows(
            gettext("{version} was made before it had “{missing}”. Run that date again.").format(
                version=version, missing=missing[0]
            )
        )
    if dataset.logical_type:
        version.report = []  # It can quote the fields that the table leaves out.
    shown = as_shown(dataset, relation)
    if limits.is_whole:
        return Snapshot(dataset, version, shown)
    places = map(relation.names.index, dataset.view_fields if dataset.view_of else relation.names)
    stored = list(zip(shown.fields, map(stored_name, places), strict=True))
    return _in_part(dataset, version, limiting.limited(dataset, stored, files, limits), limits, budget)


def _in_part(
    dataset: Dataset, version: Version, full_width: Relation, limits: Limits, budget: Budget | None
) -> Snapshot:
    from workbench.engine.execution import rows  # Only work on rows imports the data stack.

    hidden = limits.hidden(full_width.names)
    if not (names := {name: name for name in full_width.names if name not in hidden}):
        raise NoRows(gettext("{version} has none of the fields that are granted.").format(version=version))
    relation = full_width.select(names)
    version.report, version.size = [], 0
    if limits.rows:
        counted = Aggregate(relation.plan, (), (Measure.of(Function.COUNT, None),))
        [(version.rows,)] = rows(counted, budget=budget or work_budget())
    return Snapshot(dataset, version, relation, limits, full_width)


def as_shown(dataset: Dataset, stored: Relation) -> Relation:
    if not dataset.view_of_id:
        return stored
    return stored.select(
        dict(zip((field.name for field in dataset.fields), dataset.view_fields, strict=True))
    )
