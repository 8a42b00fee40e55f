"""Loading a small file of IDs as a table, while its tag is being made."""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from tags.tagging.lists import datasets_of
from workbench.catalog.loading import Load
from workbench.catalog.models import Dataset
from workbench.catalog.orders import LoadOrder
from workbench.engine.errors import UserError
from workbench.engine.names import NAME_LENGTH, suggest_code
from workbench.engine.reading.options import Ambiguous, ReadOptions
from workbench.engine.types import TEXT
from workbench.projects import codes
from workbench.projects.models import Project, User
from workbench.ui.budgets import Gate, preview_budget

MEGABYTES = 20
_LOADS = Gate(2, "lists")
_ELSEWHERE = "Upload it under Data, and then choose its table here."


def load_list(user: User, project: Project, type_code: str, file: UploadedFile) -> tuple[Dataset, str]:
    """The new table, and its field that most likely holds the IDs."""
    if (file.size or 0) > MEGABYTES * 2**20:
        raise UserError(f"This file is over {MEGABYTES} MB. {_ELSEWHERE}")
    name = Path(file.name or "").name.partition(".")[0][:NAME_LENGTH]
    code = codes.first_free(f"{suggest_code(name, 'imported')[:50]}_list", codes.taken_codes(project))
    order = LoadOrder(code=code, name=name, mode="new")
    with _LOADS, NamedTemporaryFile(dir=settings.SCRATCH_ROOT) as copy:
        copy.writelines(file.chunks())
        copy.flush()
        load = Load(user, project.code, Path(copy.name), file.name or "", order, preview_budget())
        try:
            with load.open() as reading:
                id = _id_field([field.name for field in reading.fields], type_code)
            # A list's IDs may all be digits, though those of its entity type are text.
            if any(each.fields[0].type == TEXT for each in datasets_of(project, type_code)[:1]):
                options = ReadOptions(types={id: str(TEXT)})
                load = replace(load, order=order.model_copy(update={"options": options}))
            return load.run().dataset, id
        except Ambiguous as error:
            raise UserError(f"{error} {_ELSEWHERE}") from None


def _id_field(names: list[str], type_code: str) -> str:
    pattern = rf"({re.escape(type_code)})?[ _-]?(id|no|number)?"
    id = next((name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)), names[0])
    if re.search(r"[0-9]{2}|^[0-9]|@", id):
        raise UserError(
            f"The first row must name the columns, but “{id}” looks like an ID. Add a row above it."
        )
    return id
