"""Processing Logic, less its metrics."""

import re
from typing import Any

from django import forms

from tags.offline import previews
from tags.offline.logic import DateField, Logic
from tags.offline.metric_form import field_choices
from workbench.catalog import datasets, reading
from workbench.catalog.models import Dataset
from workbench.engine.dateformats import COMMON_FORMATS
from workbench.engine.errors import Invalid
from workbench.engine.names import suggest_code
from workbench.engine.types import DATE, INTEGER, TEXT, TIMESTAMP, Field
from workbench.projects.codes import split_reference
from workbench.projects.models import Project, User
from workbench.ui.conditions import ConditionField, condition_json
from workbench.ui.forms import DateInput, Form, OpenChoiceField, Picker

DATE_PARTITION_NAMES = ("ds", "dt", "pt", "date", "day", "bizdate")
NO_DATE = ("", "None: metrics cover the whole table")


class LogicForm(Form):
    source_project = forms.ChoiceField(label="Project", widget=Picker, required=False)
    source = forms.ChoiceField(
        label="Source Table",
        widget=Picker,
        error_messages={
            "required": "Choose a table.",
            "invalid_choice": "You cannot read the table %(value)s, or it is gone. Choose another.",
        },
    )
    date_field = forms.ChoiceField(label="Date Partition", required=False)
    date_format = OpenChoiceField(
        label="Partition Field Format",
        required=False,
        choices=[("", ""), *((spelled, spelled) for spelled in COMMON_FORMATS)],
        help_text="Choose one, or type your own.",
    )
    entity_type = OpenChoiceField(label="Entity Type", help_text="What an ID stands for. Type to add one.")
    entity_field = forms.ChoiceField(
        label="Entity ID - Value Type", error_messages={"required": "Choose the field that holds the ID."}
    )
    filter = ConditionField(label="Filter Condition")
    business_date = forms.DateField(widget=DateInput, required=False)

    def __init__(
        self, user: User, project: Project, code: str, values: dict[str, Any], validate: bool
    ) -> None:
        """`code` is that of the dataset being edited, which cannot be its own source."""
        super().__init__(values if validate else None, initial=values)
        self.user, self.project = user, project
        readable = reading.readable(user).exclude(project=project, code=code)
        homes = Project.objects.filter(pk__in=readable.values("project")) | Project.objects.filter(
            pk=project.pk
        )
        self.offer("source_project", [(home.code, home.name) for home in homes])
        offered = readable.filter(project__code=values.get("source_project") or project.code).order_by("name")
        self.tables = {table.code: table for table in offered}
        self.offer("source", [("", ""), *((code, _title(table)) for code, table in self.tables.items())])
        self.offer("entity_type", [(kind.code, kind.code) for kind in project.entity_types.all()])
        self.table = self.tables.get(values.get("source", ""))
        self.source_fields = self.table.fields if self.table else ()
        self.offer("date_field", [NO_DATE, *field_choices(self._dates(), values.get("date_field"))[1:]])
        self.offer("entity_field", field_choices(self._ids(), values.get("entity_field")))
        if self.table:
            condition_field = self.fields["filter"]
            assert isinstance(condition_field, ConditionField)
            condition_field.offer(datasets.headings(self.table), self.table.url("dataset_values"))

    @staticmethod
    def values_of(logic: Logic | None, project: Project) -> dict[str, Any]:
        if logic is None:
            first = project.entity_types.first()
            return {"source_project": project.code, "entity_type": first.code if first else "customer"}
        home, table = split_reference(logic.source, project)
        return {
            "source_project": home,
            "source": table,
            "date_field": logic.date.field if logic.date else "",
            "date_format": (logic.date and logic.date.format) or "",
            "entity_type": logic.entity.type,
            "entity_field": logic.entity.field,
            "filter": condition_json(logic.filter),
        }

    def _dates(self) -> list[Field]:
        """Partition fields first, then dates and timestamps, then what may spell a date."""
        partitions = self.table.partition_by if self.table else []
        usable = [field for field in self.source_fields if field.type in (DATE, TIMESTAMP, TEXT, INTEGER)]
        return sorted(usable, key=lambda field: (field.name not in partitions, not field.type.is_temporal))

    def _ids(self) -> list[Field]:
        return [field for field in self.source_fields if field.type in (TEXT, INTEGER)]

    @property
    def date_column(self) -> Field | None:
        return next(
            (field for field in self.source_fields if field.name == self.initial.get("date_field")), None
        )

    def preselect(self, source_changed: bool) -> dict[str, Any]:
        """What the table suggests for the date and the ID, where the present choice does not stand."""
        if self.table is None:
            return {"source": "", "business_date": ""}
        values = dict(self.initial, business_date="")
        if source_changed and self.date_column is None:
            values["date_field"] = self._usual_date(self.table)
        if values.get("entity_field") not in [field.name for field in self._ids()]:
            values["entity_field"] = self._usual_id(values.get("entity_type", ""))
        if any(
            field.name == values.get("date_field") and not field.type.is_temporal for field in self._dates()
        ):
            guess = previews.guess_format(self.user, self.table, values["date_field"])
            values["date_format"] = guess or values.get("date_format")
        return values

    def _usual_date(self, table: Dataset) -> str:
        names = [field.name for field in self._dates() if field.name in table.partition_by]
        names.sort(key=lambda name: name.lower() not in DATE_PARTITION_NAMES)
        return next(iter(names + [field.name for field in self._dates() if field.type.is_temporal]), "")

    def _usual_id(self, entity_type: str) -> str:
        pattern = rf"({re.escape(entity_type)}|customer|user|member)[ _]?(id|no|key|code)?"
        return next((f.name for f in self._ids() if re.fullmatch(pattern, f.name, re.IGNORECASE)), "")

    def stated_date(self) -> dict[str, Any] | None:
        if not self.initial.get("date_field"):
            return None
        is_spelled = self.date_column is not None and not self.date_column.type.is_temporal
        return {
            "field": self.initial["date_field"],
            "format": (is_spelled and self.initial.get("date_format")) or None,
        }

    def suggest_business_date(self) -> None:
        if self.table and not self.initial.get("business_date"):
            try:
                dated = DateField.parse(stated) if (stated := self.stated_date()) else None
            except Invalid:
                dated = None
            day = previews.day_with_data(self.user, self.project, str(self.table), dated)
            self.initial["business_date"] = day.isoformat()

    def logic(self) -> dict[str, Any]:
        data = self.cleaned_data
        assert self.table
        return {
            "source": self.table.reference_from(self.project),
            "date": self.stated_date(),
            "entity": {
                "type": suggest_code(data["entity_type"], data["entity_type"]),
                "field": data["entity_field"],
            },
            "filter": data["filter"],
        }


def _title(table: Dataset) -> str:
    return table.name if table.name == table.code else f"{table.name} ({table.code})"
