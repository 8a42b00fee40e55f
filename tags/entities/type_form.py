"""The form of an entity type's population and suppression rule."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import jobs
from scheduling.models import Job, Link
from tags.entities.definition import EntityDefinition
from tags.entities.kind import EntityKind
from tags.entities.tag_conditions import offer_tags, tag_choices
from tags.offline.metric_form import field_choices
from workbench.catalog import discovery
from workbench.engine.dateformats import COMMON_FORMATS
from workbench.engine.names import DESCRIPTION_LENGTH
from workbench.engine.types import INTEGER, TEXT
from workbench.projects.models import Project, User
from workbench.ui.conditions import ConditionField, condition_json
from workbench.ui.forms import Form, OpenChoiceField, Picker, TextArea


class TypeForm(Form):
    description = forms.CharField(
        label=_("Description"), max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea
    )
    population = forms.ChoiceField(label=_("Table"), required=False, widget=Picker)
    population_field = forms.ChoiceField(label=_("ID Field"), required=False)
    population_date = forms.ChoiceField(label=_("Counted from the date in"), required=False)
    date_format = OpenChoiceField(
        label=_("Date Format"), required=False, choices=[("", ""), *((each, each) for each in COMMON_FORMATS)]
    )
    suppress = ConditionField(label=_("Suppression rule"))
    stamp = forms.IntegerField(widget=forms.HiddenInput, min_value=0)

    def __init__(
        self, user: User, project: Project, code: str, job: Job | None, values: dict[str, Any], validate: bool
    ) -> None:
        super().__init__(values if validate else None, initial=values)
        self.saved = job.latest.data if job else {"kind": EntityKind.name, "code": code}
        usable = discovery.usable(user).order_by("name")
        results = Job.objects.filter(traits__isnull=False)
        usable = usable.exclude(pk__in=Link.objects.filter(job__in=results, writes=True).values("dataset"))
        tables = {each.reference_from(project): each for each in usable}
        choices = {name: each.name if each.project == project else str(each) for name, each in tables.items()}
        if chosen := values.get("population", ""):
            choices.setdefault(chosen, chosen)
        self.offer("population", [("", gettext("None")), *choices.items()])
        fields = tables[chosen].fields if chosen in tables else ()
        ids = [field for field in fields if field.type in (TEXT, INTEGER)]
        self.offer("population_field", field_choices(ids, values.get("population_field")))
        dates = field_choices(
            [field for field in fields if field.type.is_temporal] + ids, values.get("population_date")
        )
        self.offer("population_date", [("", gettext("None: every row counts")), *dates[1:]])
        self.needs_format = any(field.name == values.get("population_date") for field in ids)
        offer_tags(self.fields["suppress"], tag_choices(user, project, code))

    @staticmethod
    def values_of(job: Job | None) -> dict[str, Any]:
        if job is None:
            return {"stamp": jobs.NEW}
        definition = job.latest.definition
        values = {"stamp": job.stamp, "description": definition.description}
        if population := definition.population:
            values |= {"population": population.dataset, "population_field": population.field}
            if dated := population.date:
                values |= {"population_date": dated.field, "date_format": dated.format or ""}
        return values | {"suppress": condition_json(definition.suppress)}

    def clean(self) -> None:
        if self.cleaned_data.get("population") and self.cleaned_data.get("population_field") == "":
            self.add_error("population_field", gettext("Choose the field that holds the ID."))

    def definition(self) -> EntityDefinition:
        data, population = self.cleaned_data, None
        if data["population"]:
            spelled = {
                "field": data["population_date"],
                "format": (self.needs_format and data["date_format"]) or None,
            }
            dated = spelled if data["population_date"] else None
            population = {"dataset": data["population"], "field": data["population_field"], "date": dated}
        changes = {"description": data["description"], "population": population, "suppress": data["suppress"]}
        return EntityDefinition.parse(self.saved | changes)
