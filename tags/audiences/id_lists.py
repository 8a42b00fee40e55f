"""The tables that an audience can include or exclude, a new one from a file, and their unknown IDs."""

from collections.abc import Sequence
from contextlib import suppress

from django.core.files.uploadedfile import UploadedFile

from tags.audiences.definition import IdSet
from tags.entities.definition import Population
from tags.entities.frames import distinct_ids, id_column, unknown_to
from tags.entities.inputs import Reader
from tags.entities.list_files import load_list
from tags.entities.populations import population_plan
from tags.entities.tag_conditions import TagChoice
from tags.tagging.lists import datasets_of
from workbench.catalog.models import Dataset
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.plan import Aggregate, Function, Limit, Measure, Sort, SortKey
from workbench.engine.types import INTEGER, TEXT, Type
from workbench.projects import access
from workbench.projects.models import Project, User

IDS_NAMED = 10


def _id_types(tags: Sequence[TagChoice]) -> set[Type]:
    return {tag.dataset.fields[0].type for tag in tags} or {TEXT, INTEGER}


def offered(user: User, project: Project, tags: Sequence[TagChoice]) -> list[tuple[IdSet, str]]:
    """Each field that could hold IDs like those of the tags, with its name for a picker."""
    tables = access.restrict(project.datasets.filter(per_date=False), user, access.Action.READ, in_part=True)
    types = _id_types(tags)
    return [
        _offer(table, field.name)
        for table in tables.order_by("name")
        for field in table.fields
        if field.type in types
    ]


def _offer(table: Dataset, field: str) -> tuple[IdSet, str]:
    return IdSet(list=table.code, field=field), f"{table.name}: {field}"


def upload(
    user: User, project: Project, file: UploadedFile, type_code: str, tags: Sequence[TagChoice]
) -> tuple[IdSet, str]:
    """Loads it as a new table while the user waits."""
    return _offer(*load_list(user, project, file, type_code, _id_types(tags)))


def unknown_ids(
    listed: IdSet, type_code: str, population: Population | None, reader: Reader, budget: Budget
) -> tuple[int, list[str]] | None:
    """How many are in neither the population nor, without one, any of the type's offline datasets.

    With the first few. None if there is nothing to check them against.
    """
    source = reader.rows(listed.reference)
    ids = distinct_ids(source.plan, id := id_column(source, listed.field or ""))
    known = [plan] if (plan := population_plan(population, reader)) else []
    for dataset in () if known else datasets_of(reader.project, type_code):
        with suppress(UserError):
            known.append(reader.rows(dataset.code).plan)
    if (unknown := unknown_to(known, ids)) is None:
        return None
    [(count,)] = rows(Aggregate(unknown, (), (Measure.of(Function.COUNT, None),)), budget=budget)
    first = rows(Limit(Sort(unknown, (SortKey(id),)), IDS_NAMED), budget=budget) if count else []
    return count, [str(each) for (each,) in first]
