from typing import Any

from django import forms

from scheduling import jobs
from scheduling.models import Job
from scheduling.runs import RunOrder
from workbench.engine.engines import Engine
from workbench.engine.errors import Finding
from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH
from workbench.projects.models import Project, User
from workbench.projects.services import possible_owners
from workbench.ui.forms import CodeField, DateInput, Form, Picker, TextArea


class JobForm(Form):
    """The basic information that every kind has."""

    name = forms.CharField(max_length=NAME_LENGTH)
    code = CodeField()
    owner = forms.ChoiceField(widget=Picker)
    description = forms.CharField(max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea)
    update = forms.ChoiceField(
        required=False,
        choices=[("manual", "Manual Update"), ("periodic", "Periodic Update")],
    )
    schedule_at = forms.TimeField(
        label="Scheduled Update Time", required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    stamp = forms.IntegerField(widget=forms.HiddenInput, min_value=0)

    def __init__(
        self, data: Any, project: Project, job: Job | None, initial: dict[str, Any], noun: str
    ) -> None:
        super().__init__(data, initial=initial | ({"code": job.code} if job else {}))
        owners = {
            user.username: str(user) for user in (*possible_owners(project), *([job.owner] if job else []))
        }
        self.offer("owner", owners.items())
        self.fields["code"].disabled = job is not None
        self.fields["code"].help_text = "It cannot be changed" + ("." if job else " once it is saved.")
        self.fields["schedule_at"].help_text = f"Every day, in {project.timezone}, for the day before."
        for name, label in (("name", "Name"), ("code", "Code"), ("update", "Update Method")):
            self.fields[name].label = f"{noun} {label}"

    @staticmethod
    def values_of(job: Job | None, user: User) -> dict[str, Any]:
        if job is None:
            return {"owner": user.username, "update": "manual", "schedule_at": "02:00", "stamp": jobs.NEW}
        definition = job.latest.definition
        return {
            "name": definition.title,
            "owner": definition.owner or job.owner.username,
            "description": definition.description,
            "update": "periodic" if definition.schedule else "manual",
            "schedule_at": definition.schedule.at if definition.schedule else "02:00",
            "stamp": job.stamp,
        }

    def clean(self) -> None:
        data = self.cleaned_data
        if (
            data.get("update") == "periodic"
            and not data.get("schedule_at")
            and not self.has_error("schedule_at")
        ):
            self.add_error("schedule_at", "Choose the time of day.")

    def show(self, finding: Finding) -> None:
        super().show(finding.under("update") if finding.place == ("schedule",) else finding)

    def header(self) -> dict[str, Any]:
        data = self.cleaned_data
        schedule = {"at": f"{data['schedule_at']:%H:%M}"} if data["update"] == "periodic" else None
        return {key: data[key] for key in ("code", "name", "description", "owner")} | {"schedule": schedule}


class RunForm(Form):
    business_date = forms.DateField(
        widget=DateInput, help_text="Windows end on this day. Nothing later is read."
    )
    engine = forms.TypedChoiceField(
        help_text="Both give the same result. DuckDB can work past the machine's memory.",
        coerce=Engine,
        choices=[(Engine.PANDAS, "pandas"), (Engine.DUCKDB, "DuckDB")],
    )
    insist = forms.BooleanField(label="Write even over the rows of a later business date", required=False)

    def __init__(self, data: Any, job: Job) -> None:
        super().__init__(data)
        self.names = job.kind.parameters(job.shown.definition)
        for name in self.names:
            self.fields[f"parameter_{name}"] = forms.CharField(label=f"${{{name}}}", strip=False)
        if not job.outputs().filter(per_date=False).exists():
            del self.fields["insist"]

    def order(self) -> RunOrder:
        data = self.cleaned_data
        parameters = {name: data[f"parameter_{name}"] for name in self.names}
        return RunOrder(data["business_date"], data["engine"], parameters, data.get("insist", False))
