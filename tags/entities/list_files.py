"""Loading a small file of IDs as a table, while the tag or audience that uses it is being made."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.catalog.loading import Load
from workbench.catalog.models import Dataset
from workbench.catalog.orders import LoadOrder
from workbench.engine.errors import UserError
from workbench.engine.names import NAME_LENGTH, suggest_code
from workbench.engine.reading.options import Ambiguous, ReadOptions
from workbench.engine.reading.remarks import is_value
from workbench.engine.types import TEXT, Field, Type
from workbench.projects import codes
from workbench.projects.models import Project, User
from workbench.ui.budgets import Gate, preview_budget

MEGABYTES = 20
_LOADS = Gate(2, "lists")
_ELSEWHERE = _("Upload it under Data, and then choose its table here.")


def load_list(
    user: User, project: Project, file: UploadedFile, type_code: str, id_types: Collection[Type]
) -> tuple[Dataset, str]:
    """The new table, and its field that most likely holds the IDs. `id_types` is empty if none is known."""
    if (file.size or 0) > MEGABYTES * 2**20:
        raise UserError(
            gettext("This file is over {megabytes} MiB. {elsewhere}").format(
                megabytes=MEGABYTES, elsewhere=_ELSEWHERE
            )
        )
    name = Path(file.name or "").name.partition(".")[0][:NAME_LENGTH]
    code = codes.first_free(f"{suggest_code(name, 'imported')[:50]}_list", codes.taken_codes(project))
    order = LoadOrder(code=code, name=name, mode="new")
    with _LOADS, NamedTemporaryFile(dir=settings.SCRATCH_ROOT) as copy:
        copy.writelines(file.chunks())
        copy.flush()
        load = Load(user, project.code, Path(copy.name), file.name or "", order, preview_budget())
        try:
            with load.open() as reading:
                id = _id_field(reading.fields, type_code)
            if id_types and id.type not in id_types:
                if TEXT not in id_types:
                    raise UserError(
                        gettext(
                            "The IDs of {type_code} are whole numbers, but “{name}” has other values, such "
                            "as letters or a leading zero. Mend or remove those, and choose the file again."
                        ).format(type_code=type_code, name=id.name)
                    )
                # A list's IDs may all be digits, though those of its entity type are text.
                options = ReadOptions(types={id.name: str(TEXT)})
                load = replace(load, order=order.model_copy(update={"options": options}))
            return load.run().dataset, id.name
        except Ambiguous as error:
            raise UserError(f"{error} {_ELSEWHERE}") from None


def _id_field(fields: Sequence[Field], type_code: str) -> Field:
    noun = re.escape(type_code)
    patterns = (rf"^({noun})?[ _-]?(id|no|number)$", rf"^{noun}$", r"(\b|_)id\b|(?-i:[a-z]I[dD])\b", "")
    id = next(each for pattern in patterns for each in fields if re.search(pattern, each.name, re.I))
    if is_value(id.name) or re.search(r"[0-9]{2}|^[0-9]|@", id.name):
        raise UserError(
            gettext("The first line, “{name}”, looks like an ID. Add a heading above it: id.").format(
                name=id.name[:80]
            )
        )
    return id
