"""The form behind Operations Configuration, wherever it appears."""

import json
from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.serializers.json import DjangoJSONEncoder
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from scheduling import jobs
from scheduling.configuring import typed
from scheduling.configuring.choices import choices
from scheduling.configuring.upstreams import Edited
from scheduling.definitions import OPERATIONS_KEYS, JobDefinition
from scheduling.models import Job
from scheduling.passing import senders
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access
from workbench.projects.models import Project, User
from workbench.ui.forms import Form

MEND = _("Mend the marked settings.")


class KeptField(forms.CharField):
    """A form that does not send it leaves it as it was."""

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data or initial


class OperationsForm(Form):
    update = forms.ChoiceField(
        label=_("Update Method"),
        required=False,
        choices=[("manual", _("Manual Update")), ("periodic", _("Periodic Update"))],
    )
    operations = KeptField(widget=forms.HiddenInput, required=False)
    stamp = forms.IntegerField(widget=forms.HiddenInput, min_value=0)

    def __init__(self, data: Any, project: Project, job: Job | None, initial: dict[str, Any]) -> None:
        saved = self.operations_of(job, job.latest.definition if job else None)
        super().__init__(data, initial=saved | initial)
        self.project, self.job, self.saved = project, job, saved
        self.findings: list[Finding] = []

    @staticmethod
    def operations_of(job: Job | None, definition: JobDefinition | None) -> dict[str, Any]:
        return {
            "update": "periodic" if definition and definition.schedule else "manual",
            "operations": typed.spell(definition),
            "stamp": job.stamp if job else jobs.NEW,
        }

    def draw_for(self, user: User, kind_name: str, inputs: Sequence[str], dated: bool) -> None:
        """A form that is shown needs what the unsaved job reads, and whether those rows have dates."""
        job = self.job or Job(project=self.project, code=typed.UNNAMED, kind_name=kind_name)
        self.edited, self.dated = Edited(user, job, inputs), dated

    def draw_as(self, user: User, definition: JobDefinition) -> None:
        assert self.job
        inputs = [use.reference for use in self.job.kind.awaited(definition)]
        try:
            dated = bool(self.job.kind.dated_inputs(definition, self.project.yesterday()))
        except UserError:
            dated = True  # Only a window can run out of its calendar.
        self.draw_for(user, definition.kind, inputs, dated)

    def config(self) -> str:
        user, job, project = self.edited.user, self.edited.job, self.project
        try:
            depends = typed.load(self["operations"].value()).get("depends", [])
        except UserError:
            depends = []
        query = {"job": job.code} if job.pk else {}
        urls = {
            name: reverse(f"configuring_{name}", args=[project.code], query=query)
            for name in ("words", "calendars", "plan", "dependencies", "offers")
        }
        config = choices(user, project, self._passed(depends)) | {
            "urls": urls,
            "project": project.code,
            "code": job.code,
            "kind": job.kind_name,
            "inputs": self.edited.inputs,
            "dated": self.dated,
            "saved": self.saved["operations"],
            "survey": self.edited.survey(depends),
            "findings": [vars(finding) for finding in self.findings],
        }
        return json.dumps(config, cls=DjangoJSONEncoder)

    def _passed(self, depends: Any) -> dict[str, str]:
        try:
            stated = typed.parse({"depends": depends}).depends
        except UserError:
            stated = []
        return {
            name: senders.passed_by(sender)[name]
            for name, (sender, *_) in senders.offered(self.edited.job, self.edited.inputs, stated).items()
            if access.can(self.edited.user, access.Action.VIEW, sender)
        }

    def clean(self) -> None:
        try:
            stated = typed.load(self["operations"].value())
            if (self.cleaned_data.get("update") or self.initial["update"]) != "periodic":
                stated["schedule"] = None
            self.cleaned_data["operations"] = typed.keys_of(typed.parse(stated))
        except Invalid as invalid:
            for finding in invalid.findings:
                self._mark(finding)
        except UserError as error:
            self.add_error("operations", str(error))

    def show(self, finding: Finding) -> None:
        if finding.place == ("schedule",):
            super().show(finding.under("update"))
        elif finding.place and finding.place[0] in OPERATIONS_KEYS:
            self._mark(finding)
        else:
            super().show(finding)

    def _mark(self, finding: Finding) -> None:
        self.findings.append(finding)
        if not self.has_error("operations"):
            self.add_error("operations", MEND)
