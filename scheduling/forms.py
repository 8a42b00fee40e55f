from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.compute.reaching import source_of
from scheduling.configuring.form import OperationsForm
from scheduling.configuring.typed import UNNAMED
from scheduling.jobs import NEW
from scheduling.models import Job
from scheduling.runs import RunOrder, parameters_of
from workbench.engine.engines import LOCAL_ENGINES, Engine
from workbench.engine.errors import UserError
from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH
from workbench.projects import codes
from workbench.projects.models import Project, User
from workbench.projects.services import possible_owners
from workbench.ui.forms import CodeField, DateInput, Form, Picker, TextArea
from workbench.ui.words import Words


class JobForm(OperationsForm):
    """The basic information that every kind has, beside its Operations Configuration."""

    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    code = CodeField(label=_("Code"))
    owner = forms.ChoiceField(label=_("Owner"), widget=Picker)
    description = forms.CharField(
        label=_("Description"), max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea
    )

    def __init__(
        self, data: Any, project: Project, job: Job | None, initial: dict[str, Any], noun: Words
    ) -> None:
        super().__init__(data, project, job, initial | ({"code": job.code} if job else {}))
        owners = {
            user.username: str(user) for user in (*possible_owners(project), *([job.owner] if job else []))
        }
        self.offer("owner", owners.items())
        self.fields["code"].disabled = job is not None
        self.fields["code"].help_text = (
            gettext("It cannot be changed.") if job else gettext("It cannot be changed once it is saved.")
        )
        for name, label in (
            ("name", gettext("{noun} Name")),
            ("code", gettext("{noun} Code")),
            ("update", gettext("{noun} Update Method")),
        ):
            self.fields[name].label = label.format(noun=noun)

    @classmethod
    def values_of(cls, job: Job | None, user: User) -> dict[str, Any]:
        if job is None:
            return cls.operations_of(None, None) | {"owner": user.username}
        definition = job.latest.definition
        return cls.operations_of(job, definition) | {
            "name": definition.title,
            "owner": definition.owner or job.owner.username,
            "description": definition.description,
        }

    def check_code(self) -> None:
        """Says beside the other errors that a new job's code is taken, and not only once they are mended."""
        if self.job is None and not self.has_error("code"):
            try:
                codes.check_free(self.project, self.cleaned_data["code"])
            except UserError as error:
                self.add_error("code", str(error))

    def opened_at(self) -> int:
        """The job's stamp as the editor opened it."""
        return int(self.cleaned_data["stamp"]) if self.job else NEW

    def header(self) -> dict[str, Any]:
        data = self.cleaned_data
        depends = [
            stated | {"job": data["code"]} if stated["job"] == UNNAMED else stated
            for stated in data["operations"]["depends"]
        ]
        names = {key: data[key] for key in ("code", "name", "description", "owner")}
        return names | data["operations"] | {"depends": depends}


class ParametersForm(Form):
    names: Sequence[str] = ()

    def ask_parameters(self, jobs: Sequence[Job]) -> None:
        self.names = list(dict.fromkeys(name for job in jobs for name in parameters_of(job)))
        unset = {name for job in jobs for name in job.kind.parameters(job.shown.definition)}
        for name in self.names:
            hint = (
                ""
                if name in unset
                else gettext("Left empty, it has the value that the job or the site gives it.")
            )
            self.fields[f"parameter_{name}"] = forms.CharField(
                label=f"${{{name}}}", strip=False, required=name in unset, help_text=hint
            )

    def parameter_fields(self) -> list[forms.BoundField]:
        return [self[f"parameter_{name}"] for name in self.names]

    def given(self) -> dict[str, str]:
        return {name: value for name in self.names if (value := self.cleaned_data[f"parameter_{name}"])}


class RunForm(ParametersForm):
    business_date = forms.DateField(
        label=_("Business date"),
        widget=DateInput,
        help_text=_("The day that the run is for. Windows and date macros count from it."),
    )
    engine = forms.TypedChoiceField(
        label=_("Engine"),
        help_text=_("All give the same result. Automatic uses pandas, or DuckDB for work that will not fit."),
        coerce=Engine,
        choices=[("", _("Automatic")), *((engine, engine.label) for engine in LOCAL_ENGINES)],
        required=False,
        empty_value=None,
    )
    insist = forms.BooleanField(label=_("Write even over the rows of a later business date"), required=False)

    def __init__(self, data: Any, job: Job) -> None:
        super().__init__(data)
        self.ask_parameters([job])
        if not job.kind.overwrites(job):
            del self.fields["insist"]
        if not job.kind.has_engine:
            del self.fields["engine"]
        elif source_of(job.project):
            self.fields["engine"].help_text = _(
                "All give the same result. Automatic uses the project's Spark."
            )
            self.offer("engine", [("", _("Automatic")), *((engine, engine.label) for engine in Engine)])

    def order(self) -> RunOrder:
        data = self.cleaned_data
        return RunOrder(data["business_date"], data.get("engine"), self.given(), data.get("insist", False))
