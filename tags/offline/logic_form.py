"""Processing Logic, less its metrics."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.logical import picking
from tags.offline import previews
from tags.offline.definitions import MappingDefinition
from tags.offline.logic import DateField, Logic
from tags.offline.metric_form import field_choices
from tags.offline.result_form import ResultForm
from workbench.catalog import datasets, discovery
from workbench.catalog.models import Dataset
from workbench.engine.dateformats import COMMON_FORMATS
from workbench.engine.errors import Invalid
from workbench.engine.types import DATE, INTEGER, TEXT, TIMESTAMP, Field
from workbench.projects.codes import split_reference
from workbench.projects.models import Project, User
from workbench.ui.conditions import ConditionField, condition_json
from workbench.ui.forms import OpenChoiceField, Picker

DATE_PARTITION_NAMES = ("ds", "dt", "pt", "date", "day", "bizdate")


class LogicForm(ResultForm):
    no_date = _("None: metrics cover the whole table")
    has_associations = True

    source_project = forms.ChoiceField(label=_("Project"), widget=Picker, required=False)
    source_section = forms.ChoiceField(label=_("Data Section"), widget=Picker, required=False)
    source_type = forms.ChoiceField(label=_("Logical Table Type"), required=False)
    source_area = forms.ChoiceField(label=_("Subject Area"), widget=Picker, required=False)
    took_all_associations = forms.CharField(widget=forms.HiddenInput, required=False)
    source = forms.ChoiceField(
        label=_("Source Table"), widget=Picker, error_messages={"required": _("Choose a table.")}
    )
    date_field = forms.ChoiceField(label=_("Date Partition"), required=False)
    date_format = OpenChoiceField(
        label=_("Partition Field Format"),
        required=False,
        choices=[("", ""), *((spelled, spelled) for spelled in COMMON_FORMATS)],
        help_text=_("Choose one, or type your own."),
    )
    filter = ConditionField(label=_("Filter Condition"))
    suggested_date = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(
        self, user: User, project: Project, code: str, values: dict[str, Any], validate: bool
    ) -> None:
        """`code` is that of the dataset being edited, which cannot be its own source."""
        super().__init__(user, project, values, validate)
        locked = discovery.locked(user)
        readable = (discovery.usable(user) | locked).exclude(project=project, code=code)
        homes = Project.objects.filter(pk__in=readable.values("project")) | Project.objects.filter(
            pk=project.pk
        )
        home, source = values.get("source_project") or project.code, values.get("source", "")
        tables = {table.code: table for table in readable.filter(project__code=home).order_by("name")}
        self.tables, steps = picking.narrow(tables, self.initial)
        for step, choices in steps.items():
            self.offer(step, choices)
        self.has_sections = len(steps["source_section"]) > 1
        if self.initial["source_section"]:
            self.fields["source"].label = gettext("Logical Table")
        self.table = self.tables.get(source)
        projects = {home.code: home.name for home in homes}
        titles = {"": ""} | {
            code: _title(table) + (" · " + gettext("locked")) * (table in locked)
            for code, table in self.tables.items()
        }
        is_locked = self.table in locked
        self.request_url = (
            discovery.reading_request(user, self.table, project) if self.table and is_locked else ""
        )
        # It stays chosen, so that opening the form loses nothing.
        self.closed_source = f"{home}.{source}" if source and not self.table else ""
        if self.closed_source:
            projects.setdefault(home, home)
            titles[source] = gettext("{source} · you may not read it").format(source=source)
        self.offer("source_project", projects.items())
        self.offer("source", titles.items())
        joins = self.has_associations and self.table and self.table.logical_type
        self.switches = picking.Switches(user, project, self.table, values) if self.table and joins else None
        self.widened = self.switches.widened if self.switches else self.table
        self.source_fields = self.widened.fields if self.widened else ()
        dates = field_choices(self._dates(), values.get("date_field"))[1:]
        self.offer("date_field", [("", self.no_date), *dates])
        self.offer_ids(self.source_fields)
        if self.table:
            condition_field = self.fields["filter"]
            assert isinstance(condition_field, ConditionField)
            headings = self.switches.headings() if self.switches else datasets.headings(self.table)
            condition_field.offer(
                headings, self.table.url("logical_values" if self.switches else "dataset_values")
            )

    @staticmethod
    def values_of(logic: Logic | MappingDefinition | None, project: Project) -> dict[str, Any]:
        if logic is None:
            return {"source_project": project.code, "entity_type": ResultForm.usual_entity_type(project)}
        home, table = split_reference(logic.source, project)
        wanted = logic.associations if isinstance(logic, Logic) else []
        switched = {f"association_{name}": "on" for name in ([] if isinstance(wanted, bool) else wanted)}
        if wanted is True:
            switched = {"every_association": "on", "took_all_associations": "on"}
        return switched | {
            "source_project": home,
            "source": table,
            "date_field": logic.date.field if logic.date else "",
            "date_format": (logic.date and logic.date.format) or "",
            "entity_type": logic.entity.type,
            "entity_field": logic.entity.field,
            "filter": condition_json(logic.filter),
        }

    @property
    def inputs(self) -> list[Dataset]:
        switched = [each.dimension for each in (self.switches.all if self.switches else []) if each.is_on]
        return list(filter(None, [self.table, *switched]))

    def _dates(self) -> list[Field]:
        """Partition fields first, then dates and timestamps, then what may spell a date."""
        partitions = self.table.partition_by if self.table else []
        own = self.table.fields if self.table else ()
        usable = [field for field in own if field.type in (DATE, TIMESTAMP, TEXT, INTEGER)]
        return sorted(usable, key=lambda field: (field.name not in partitions, not field.type.is_temporal))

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
        values["entity_field"] = self.usual_id()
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

    def stated_date(self) -> dict[str, Any] | None:
        if not self.initial.get("date_field"):
            return None
        is_spelled = self.date_column is not None and not self.date_column.type.is_temporal
        return {
            "field": self.initial["date_field"],
            "format": (is_spelled and self.initial.get("date_format")) or None,
        }

    def suggest_business_date(self) -> None:
        """Follows the source and the date's format, until the user has set another date."""
        if self.table and self.initial.get("business_date") in (None, "", self.initial.get("suggested_date")):
            try:
                dated = DateField.parse(stated) if (stated := self.stated_date()) else None
            except Invalid:
                dated = None
            day = previews.day_with_data(self.user, self.project, str(self.table), dated)
            # A bound form's data is this same mapping.
            self.initial.update(business_date=day.isoformat(), suggested_date=day.isoformat())

    def clean_source(self) -> str:
        if self.closed_source:
            raise forms.ValidationError(
                gettext("You may not read {closed_source}, so nothing was saved or previewed.").format(
                    closed_source=self.closed_source
                )
            )
        return self.cleaned_data["source"]

    def logic(self) -> dict[str, Any]:
        """A field that is marked is left empty, so that the others can still be checked."""
        data = self.cleaned_data
        assert self.table
        chosen = self.switches.chosen if self.switches else []
        # One that takes all the associations goes on taking those that its table gains.
        is_all = self.switches and data.get("took_all_associations") and len(chosen) == len(self.switches.all)
        return ({"associations": bool(is_all) or chosen} if chosen else {}) | {
            "source": self.table.reference_from(self.project),
            "date": self.stated_date(),
            "entity": self.entity(),
            "filter": data.get("filter"),
        }


def _title(table: Dataset) -> str:
    return table.name if table.name == table.code else f"{table.name} ({table.code})"
