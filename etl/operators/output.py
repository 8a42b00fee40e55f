from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import AfterValidator

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Comments, FieldChoices, Folder, Text
from etl.operators.findings import refusal
from etl.operators.slots import in_order, pick_all, with_rows
from workbench.catalog.datasets import Note
from workbench.catalog.folders import check_path
from workbench.engine.definitions import Code, Definition, Description, Name

ACCELERATION_FIELDS = 3


class OutputSettings(Definition):
    dataset: Code
    name: Name = ""
    folder: Annotated[str, AfterValidator(check_path)] = ""
    accelerate: list[str] = []
    comments: dict[str, Description] = {}


class OutputDataset(Operator[OutputSettings]):
    name = "output"
    label = _("Output Dataset")
    group = "Input and output"
    icon = "database-export"
    help = _("Stores the rows as a dataset under Data.")
    settings = OutputSettings
    controls = (
        Text("name", _("Name"), placeholder=_("Daily sales"), followed_by="dataset"),
        Text(
            "dataset",
            _("Dataset code"),
            placeholder="daily_sales",
            help=_("Jobs and SQL call it by this code."),
        ),
        Folder("folder", _("Storage location"), help=_("A folder under Data, such as Sales/Marts.")),
        FieldChoices(
            "accelerate",
            _("Acceleration fields"),
            most=ACCELERATION_FIELDS,
            help=_(
                "The rows are sharded by these. Choose fields that are often filtered on, such as a date."
            ),
        ),
        Comments(
            "comments", _("Field comments"), help=_("They are inherited from the inputs until you edit them.")
        ),
    )

    def lower(self, settings: OutputSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        if (count := len(settings.accelerate)) > ACCELERATION_FIELDS:
            message = gettext(
                "Choose at most {acceleration_fields} acceleration fields; this has {count}."
            ).format(acceleration_fields=ACCELERATION_FIELDS, count=count)
            raise refusal(message, "accelerate")
        pick_all(table, settings.accelerate, "accelerate")
        edited = {
            name: replace(table.notes.get(name, Note()), comment=comment)
            for name, comment in settings.comments.items()
            if name in table.relation.names
        }
        stored = with_rows(table, in_order(table.relation.plan, table.ordered), ordered=True)
        return replace(stored, notes={**table.notes, **edited})

    def summary(self, settings: OutputSettings) -> str:
        return "/".join(filter(None, [settings.folder, settings.name or settings.dataset]))
