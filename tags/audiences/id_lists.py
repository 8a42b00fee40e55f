"""The tables that an audience can include or exclude, a new one from a file, and their unknown IDs."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from tags.audiences.definition import IdSet
from tags.entities.definition import Population
from tags.entities.frames import distinct_ids, id_column
from tags.entities.inputs import Reader
from tags.entities.populations import population_plan
from tags.entities.tag_conditions import TagChoice
from tags.tagging.lists import datasets_of
from workbench.catalog.loading import Load
from workbench.catalog.models import Dataset
from workbench.catalog.orders import LoadOrder
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.expressions import Column
from workbench.engine.names import NAME_LENGTH, suggest_code
from workbench.engine.plan import Aggregate, Function, Join, Limit, Measure, Sort, SortKey
from workbench.engine.plan import Project as Projection
from workbench.engine.reading.options import ReadOptions
from workbench.engine.reading.remarks import is_value
from workbench.engine.types import INTEGER, TEXT, Field, Type
from workbench.projects import access, codes
from workbench.projects.models import Project, User
from workbench.ui.budgets import Gate, preview_budget

FILE_BYTES = 20 * 2**20
IDS_NAMED = 10
_LOADS = Gate(2, "lists")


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
    if (file.size or 0) > FILE_BYTES:
        raise UserError(f"This is over {FILE_BYTES // 2**20} MiB. Load it under Data, then choose its table.")
    name = (file.name or "").split(".")[0][:NAME_LENGTH]
    code = codes.first_free(suggest_code(name, "") or "list", codes.taken_codes(project))
    order = LoadOrder(code=code, name=name, mode="new")
    with _LOADS, tempfile.TemporaryDirectory(dir=settings.SCRATCH_ROOT) as folder:
        (path := Path(folder, "list")).write_bytes(file.read())
        load = Load(user, project.code, path, file.name or "", order, preview_budget())
        with load.open() as reading:
            field, types = _id_field(reading.fields, type_code), _id_types(tags)
        if field.type not in types:
            if TEXT not in types:
                raise UserError(
                    f"The IDs of {type_code} are whole numbers, but “{field.name}” has other values, such "
                    "as letters or a leading zero. Mend or remove those, and choose the file again."
                )
            as_text = ReadOptions(types={field.name: str(TEXT)})
            load = replace(load, order=order.model_copy(update={"options": as_text}))
        return _offer(load.run().dataset, field.name)


def _id_field(fields: Sequence[Field], type_code: str) -> Field:
    patterns = (re.escape(type_code), r"(\b|_)id\b|(?-i:[a-z]I[dD])\b", "")
    field = next(each for pattern in patterns for each in fields if re.search(pattern, each.name, re.I))
    if is_value(field.name) or re.search(r"@|\d{3}", field.name):
        raise UserError(f"The first line, “{field.name[:80]}”, looks like an ID. Add a heading above it: id.")
    return field


def unknown_ids(
    listed: IdSet, type_code: str, population: Population | None, reader: Reader, budget: Budget
) -> tuple[int, list[str]] | None:
    """How many are in neither the population nor, without one, any of the type's offline datasets.

    With the first few. None if there is nothing to check them against.
    """
    source = reader.rows(listed.reference)
    unknown = ids = distinct_ids(source.plan, id := id_column(source, listed.field or ""))
    known = [plan] if (plan := population_plan(population, reader)) else []
    for dataset in () if known else datasets_of(reader.project, type_code):
        with suppress(UserError):
            known.append(reader.rows(dataset.code).plan)
    for plan in known:
        if plan.columns[0].type == id.type:
            key = Column.new(id.type)
            unknown = Join(unknown, Projection(plan, ((key, plan.columns[0]),)), "anti", ((id, key),))
    if unknown is ids:
        return None
    [(count,)] = rows(Aggregate(unknown, (), (Measure.of(Function.COUNT, None),)), budget=budget)
    first = rows(Limit(Sort(unknown, (SortKey(id),)), IDS_NAMED), budget=budget) if count else []
    return count, [str(each) for (each,) in first]
