"""The Form Processing page: its three forms, read and written as one definition."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from scheduling.definitions import OPERATIONS_KEYS
from scheduling.forms import JobForm
from scheduling.jobs import Conflict
from scheduling.models import Job
from tags.offline import metric_form
from tags.offline.definitions import FormDefinition
from tags.offline.fields import check_logic
from tags.offline.kind import OfflineKind
from tags.offline.logic import DateField, Entity, Logic, Metric
from tags.offline.logic_form import LogicForm
from tags.offline.metric_form import MetricForm
from workbench.catalog.restriction import closed_sources
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import codes
from workbench.projects.models import Project, User

Validation = Literal["nothing", "logic", "all"]


def values_of(user: User, project: Project, job: Job | None) -> dict[str, Any]:
    definition = job.latest.definition if job else None
    values = JobForm.values_of(job, user) | LogicForm.values_of(definition, project)
    for at, metric in enumerate(definition.metrics if definition else []):
        values |= MetricForm.values_of(f"m{at}", metric)
    return values if definition else values | {"m0-name": ""}


class Editor:
    def __init__(
        self,
        user: User,
        project: Project,
        job: Job | None,
        values: dict[str, Any],
        validate: Validation = "nothing",
    ) -> None:
        self.project, self.job = project, job
        self.problems: list[str] = []
        self.conflict: Conflict | None = None
        self.basics = JobForm(values if validate == "all" else None, project, job, values, noun="Dataset")
        self.form = LogicForm(user, project, job.code if job else "", values, validate != "nothing")
        self.form.suggest_business_date()
        fields, self.dated = self.form.source_fields, bool(values.get("date_field"))
        keys = [found[1] for name in values if (found := re.fullmatch(r"(m[0-9]+)-name", name))]
        bound = validate != "nothing" and self.form.table is not None
        self.metrics = [MetricForm(key, values, fields, self.dated, bound) for key in keys]
        table = self.form.table
        inputs = [str(table)] if table else [self.form.closed_source] if self.form.closed_source else []
        self.basics.draw_for(user, OfflineKind.name, inputs, self.dated)
        self.blank_metric = MetricForm("__key__", {}, fields, self.dated, validate=False)

    @property
    def config(self) -> str:
        config = {
            "valueTypes": list(metric_form.value_types(self.form.source_fields).items()),
            "lookups": list(self.project.lookup_tables.values_list("code", "name")),
            "dated": self.dated,
        }
        return json.dumps(config)

    @property
    def source_is_closed(self) -> bool:
        return bool(self.form.table and closed_sources(self.project, [self.form.table]))

    @property
    def has_errors(self) -> bool:
        return bool(self.problems) or any(form.errors for form in (self.basics, self.form, *self.metrics))

    def logic(self, check: bool = True) -> Logic | None:
        """None if it has errors, which the forms then show."""
        if not self.metrics:
            self.problems.append("Add at least one metric.")
        if not self.form.table or not self.metrics:
            return None
        # Every check runs whatever the others found, so that all wrong fields are marked at once.
        for form in (self.form, *self.metrics):
            form.full_clean()
        stated = self.form.logic() | {"metrics": [row.metric() for row in self.metrics]}
        logic = None
        with self.catching():
            logic = Logic.parse(stated)
        if check:
            for finding in check_logic(logic or _unchecked(stated), self.project, self.form.table):
                self._show(finding)
        return None if any(form.errors for form in (self.form, *self.metrics)) else logic

    def definition(self, check: bool) -> FormDefinition | None:
        logic = self.logic(check)
        if self.job is None and not self.basics.has_error("code"):
            try:
                codes.check_free(self.project, self.basics.cleaned_data["code"])
            except UserError as error:
                self.basics.add_error("code", str(error))
        if not self.basics.is_valid() or logic is None:
            return None
        return FormDefinition(kind=OfflineKind.name, method="form", **self.basics.header(), **dict(logic))

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except Conflict as conflict:
            self.conflict = conflict
        except Invalid as error:
            for finding in error.findings:
                self._show(finding)
        except UserError as error:
            self.problems.append(str(error))

    def _show(self, finding: Finding) -> None:
        match finding.place:
            case ("metrics", int(at), *rest):
                self.metrics[at].show(Finding(tuple(rest), finding.message))
            case ("source" | "date" | "entity" | "filter" | "business_date", *_):
                self.form.show(finding)
            case (key, *_) if key in ("name", "code", "owner", "description", *OPERATIONS_KEYS):
                self.basics.show(finding)
            case _:
                self.problems.append(finding.message)


def _unchecked(stated: dict[str, Any]) -> Logic:
    """Logic that does not parse, good only for checking its other parts against the source."""
    return Logic.model_construct(
        source=stated["source"],
        date=stated["date"] and DateField.model_construct(**stated["date"]),
        entity=Entity.model_construct(**stated["entity"]),
        filter=stated["filter"],
        metrics=[Metric.model_construct(**metric) for metric in stated["metrics"]],
    )
