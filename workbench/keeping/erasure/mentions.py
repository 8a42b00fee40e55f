"""Where people have typed an erased ID. That is their work, so it is only pointed out."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from django.db.models import Model, QuerySet

from scheduling.models import Draft, GlobalParameter, Job, Revision, Run, UnsavedForm
from scheduling.submitting.models import Proposal
from workbench.catalog.checks.models import Rule
from workbench.catalog.models import BinEntry, Dataset, LookupTable
from workbench.keeping.erasure.reach import Gap, gap_in
from workbench.projects import access
from workbench.projects.models import GrantTerms, Project

_FIELDS: dict[type[Model], tuple[str, ...]] = {
    Draft: ("data",),
    GlobalParameter: ("value",),
    GrantTerms: ("limits",),
    LookupTable: ("pairs",),
    Proposal: ("data", "base"),
    Revision: ("data",),
    Rule: ("data",),
    Run: ("parameters", "passed", "error"),
    UnsavedForm: ("values",),
}
# What stands in quotes, and each word. A date, a time or a fraction is one word.
_SPELLINGS = (r"'([^']*)'", r'"([^"]*)"', r"\w+(?:(?:[-.@]|(?<=\d)[:/])\w+)*")


def find(projects: Collection[Project], is_erased: Callable[[Any], bool]) -> Iterator[Gap]:
    def having(rows: QuerySet, key: str = "pk") -> set[int]:
        found = rows.values_list(key, *_FIELDS[rows.model]).iterator()
        return {pk for pk, *data in found if any(map(is_erased, _values(data)))}

    def jobs(why: str, *models: type[Model]) -> Iterator[Gap]:
        of_jobs = (model._default_manager.filter(job__project__in=projects) for model in models)
        found = Job.objects.filter(pk__in={pk for rows in of_jobs for pk in having(rows, "job")})
        return (Gap(why, str(job), job.get_absolute_url()) for job in found.order_by("pk"))

    def objects(why: str, rows: QuerySet) -> Iterator[Gap]:
        for each in rows.filter(pk__in=having(rows)).order_by("pk"):
            yield Gap(why, str(each), each.get_absolute_url() if hasattr(each, "get_absolute_url") else "")

    yield from jobs("definition", Revision, Draft)
    yield from jobs("run", Run)
    yield from objects("proposal", Proposal.objects.filter(project__in=projects).exclude(state="submitted"))
    yield from objects("form", UnsavedForm.objects.filter(project__in=projects))
    yield from objects("lookup", LookupTable.objects.filter(project__in=projects))
    yield from objects("parameter", GlobalParameter.objects.all())
    datasets = Dataset.with_binned.filter(project__in=projects).select_related("project").in_bulk()
    for pk in sorted(having(Rule.objects.filter(dataset__project__in=projects), "dataset")):
        yield gap_in(datasets[pk], "rule", page="dataset_checks")
    terms = GrantTerms.objects.filter(grant__in=access.stored_grants_on(Dataset, datasets))
    for pk in sorted(map(int, having(terms, "grant__object_pk"))):
        yield gap_in(datasets[pk], "grant", page="dataset_grants")
    for entry in BinEntry.objects.filter(project__in=projects).select_related("project").iterator(1):
        if any(map(is_erased, _values(list(_frozen(entry))))):
            yield Gap("binned", str(entry))


def _frozen(entry: BinEntry) -> Iterator[Any]:
    known = {model._meta.label: names for model, names in _FIELDS.items()}
    for label, (names, *rows) in json.loads(entry.frozen)["tables"].items():
        yield from (row[at] for at, name in enumerate(names) if name in known.get(label, ()) for row in rows)


def _values(data: Any, is_value: bool = False) -> Iterator[str | int]:
    """A bare number counts only where it picks rows out, and not as a window or a position."""
    if isinstance(data, str):
        yield from {data, *(found for each in _SPELLINGS for found in re.findall(each, data))}
    elif isinstance(data, int) and is_value:
        yield data
    elif isinstance(data, Mapping):
        picks = data.get("op") in ("eq", "ne", "in", "not_in")
        for key, part in data.items():
            yield from _values(
                part, is_value or key in ("values", "parameters") or (picks and key == "value")
            )
    elif isinstance(data, list):
        for part in data:
            yield from _values(part, is_value)
