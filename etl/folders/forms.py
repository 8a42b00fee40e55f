from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext

from etl.folders.approval import folders_for
from etl.folders.definition import FolderLoadDefinition
from scheduling.forms import JobForm
from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, User
from workbench.ui.forms import Picker

MODES = {
    "append": _("Keep them, and append each file's"),
    "upsert": _("Update those with the same key, and add the rest"),
    "partitions": _("Replace only the dates or partitions that a file has"),
    "replace": _("Replace them with the newest file's"),
}
_KEYS = ("folder", "subfolder", "pattern", "table", "mode", "by", "quiet_seconds", "bad_files")


class FolderLoadForm(JobForm):
    folder = forms.ChoiceField(label=_("Folder"), widget=Picker)
    subfolder = forms.CharField(
        label=_("Subfolder"), required=False, help_text=_("Leave it empty for the folder itself.")
    )
    pattern = forms.CharField(
        label=_("File names"), help_text=_("* stands for anything, as in orders_*.csv.")
    )
    quiet_seconds = forms.IntegerField(
        label=_("Seconds without a change"),
        min_value=0,
        help_text=_("A younger file waits for the next run."),
    )
    bad_files = forms.ChoiceField(
        label=_("If a file cannot be loaded"),
        choices=[
            ("stop", _("Fail the run, so that the jobs that read the table wait")),
            ("skip", _("Load the others, and tell the owner")),
        ],
    )
    table = forms.ChoiceField(
        label=_("Table"), widget=Picker, help_text=_("Files are read as its last upload was.")
    )
    mode = forms.ChoiceField(label=_("Its present rows"), choices=MODES.items())
    by = forms.MultipleChoiceField(
        label=_("Key, date or partition fields"),
        required=False,
        widget=forms.SelectMultiple({"data-picker": True}),
        help_text=_("To update, or to replace partitions. Left empty, they are the table's own."),
    )

    def __init__(self, data: Any, user: User, project: Project, job: Job | None, typed: Any = None) -> None:
        """`typed` is shown again without being checked, as when another table is picked."""
        self.stored = job.latest.definition.dump() if job else {}
        fields = FolderLoadDefinition.model_fields
        initial = {
            key: self.stored.get(key, None if fields[key].is_required() else fields[key].default)
            for key in _KEYS
        }
        initial |= JobForm.values_of(job, user) | (typed.dict() if typed else {})
        super().__init__(data, project, job, initial, pgettext("noun", "Load"))
        tables = access.restrict(project.datasets.filter(derived=False).order_by("name"), user, Action.WRITE)
        self.folders = folders_for(project, "read")
        self.offer("folder", [("", ""), *((each.code, each.name) for each in self.folders)])
        self.offer("table", [("", ""), *((each.code, each.name) for each in tables)])
        table: Dataset | None = tables.filter(code=self["table"].value()).first()
        self.offer("by", ((field.name, field.name) for field in (table.fields if table else ())))
        self.draw_for(user, "folder_load", [], dated=False)

    def definition(self) -> FolderLoadDefinition:
        own = {key: self.cleaned_data[key] for key in _KEYS} | {"kind": "folder_load"}
        own["by"] = own["by"] if own["mode"] in ("upsert", "partitions") else []
        return FolderLoadDefinition.parse(self.header() | own | {"options": self.stored.get("options", {})})
