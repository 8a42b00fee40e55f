"""The Form Processing page."""

import json
import re
from typing import Any

from django.utils.translation import gettext

from scheduling.models import Job
from tags.offline import metric_form, previews
from tags.offline.editors.base import Editor, Values
from tags.offline.fields import check_logic
from tags.offline.logic import DateField, Entity, Logic, Metric
from tags.offline.logic_form import LogicForm
from tags.offline.metric_form import MetricForm
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.projects.models import Project, User


class FormEditor(Editor):
    method = "form"
    form: LogicForm

    @classmethod
    def spell(cls, definition: Logic | None, project: Project) -> Values:
        values = LogicForm.values_of(definition, project)
        for at, metric in enumerate(definition.metrics if definition else []):
            values |= MetricForm.values_of(f"m{at}", metric)
        return values if definition else values | {"m0-name": ""}

    @classmethod
    def preselect(cls, user: User, project: Project, job: Job | None, values: Values, anew: bool) -> Values:
        return values | LogicForm(user, project, job.code if job else "", values, False).preselect(anew)

    def build(self, values: Values, validate: bool) -> None:
        self.form = LogicForm(self.user, self.project, self.job.code if self.job else "", values, validate)
        self.form.suggest_business_date()
        fields, self.dated = self.form.source_fields, bool(values.get("date_field"))
        keys = [found[1] for name in values if (found := re.fullmatch(r"(m[0-9]+)-name", name))]
        bound = validate and self.form.table is not None
        self.metrics = [MetricForm(key, values, fields, self.dated, bound) for key in keys]
        self.blank_metric = MetricForm("__key__", {}, fields, self.dated, validate=False)
        self.draw_for_table(self.form)

    @property
    def rows(self) -> list[MetricForm]:
        return self.metrics

    @property
    def sources(self) -> list[Dataset]:
        return self.form.inputs

    @property
    def config(self) -> str:
        config = {
            "valueTypes": list(metric_form.value_types(self.form.source_fields).items()),
            "lookups": list(self.project.lookup_tables.values_list("code", "name")),
            "dated": self.dated,
        }
        return json.dumps(config)

    def logic(self, check: bool = True) -> Logic | None:
        """None if it has errors, which the forms then show."""
        if not self.metrics:
            self.problems.append(gettext("Add at least one metric."))
        if not self.form.widened or not self.metrics:
            return None
        # Every check runs whatever the others found, so that all wrong fields are marked at once.
        for form in (self.form, *self.metrics):
            form.full_clean()
        stated = self.form.logic() | {"metrics": [row.metric() for row in self.metrics]}
        logic = None
        with self.catching():
            logic = Logic.parse(stated)
        if check:
            for finding in check_logic(logic or _unchecked(stated), self.project, self.form.widened):
                self.show(finding)
        return None if any(form.errors for form in (self.form, *self.metrics)) else logic

    def stated(self, check: bool) -> Values | None:
        return dict(logic) if (logic := self.logic(check)) else None

    def preview(self) -> previews.Preview | None:
        if (logic := self.logic()) is None:
            return None
        return previews.preview(self.user, self.project, logic, self.form.cleaned_data["business_date"])

    def show(self, finding: Finding) -> None:
        match finding.place:
            case ("metrics", int(at), *rest):
                self.metrics[at].show(Finding(tuple(rest), finding.message))
            case _:
                super().show(finding)


def _unchecked(stated: dict[str, Any]) -> Logic:
    """Logic that does not parse, good only for checking its other parts against the source."""
    return Logic.model_construct(
        source=stated["source"],
        date=stated["date"] and DateField.model_construct(**stated["date"]),
        entity=Entity.model_construct(**stated["entity"]),
        filter=stated["filter"],
        metrics=[Metric.model_construct(**metric) for metric in stated["metrics"]],
    )
