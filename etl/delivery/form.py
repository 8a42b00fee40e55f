"""The source, fields and destination of a delivery."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from etl.connections import grants
from etl.connections.asking import ASKING
from etl.connections.drivers import connect
from etl.delivery.definition import DeliveryDefinition, Destination
from etl.delivery.kind import DeliveryKind
from etl.folders.approval import folders_for
from scheduling.editing import KindForm
from scheduling.models import Job
from workbench.catalog import datasets, discovery, reading
from workbench.catalog.restriction import closed_sources
from workbench.engine.errors import Invalid, UserError
from workbench.engine.types import Field
from workbench.projects import access
from workbench.projects.models import Project, User
from workbench.ui.budgets import preview_budget
from workbench.ui.forms import Picker

NEEDED = {"table": ["table_connection"], "file": ["file_folder"], "link": ["email"]}


def _several(**options: Any) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(widget=forms.SelectMultiple({"data-picker": True}), **options)


class DeliveryForm(KindForm):
    kind_name = DeliveryKind.name
    template = "delivery/_form.html"

    source = forms.ChoiceField(label=_("Dataset, tag or audience"), widget=Picker)
    # A form has `fields` of its own.
    sent = _several(label=_("Fields"), error_messages={"required": _("Pick at least one field.")})
    to = forms.ChoiceField(
        label=_("Deliver to"),
        choices=[
            ("table", _("A database table")),
            ("file", _("A dated file")),
            ("link", _("People, as a link")),
        ],
    )
    table_connection = forms.ChoiceField(label=_("Destination Table"), widget=Picker, required=False)
    table_name = forms.CharField(
        label=_("Name of the new table"),
        max_length=63,
        required=False,
        help_text=_("The first run creates it."),
    )
    table_mode = forms.ChoiceField(
        label=_("Write mode"),
        choices=[("replace", _("Replace all its rows")), ("upsert", _("Upsert by key"))],
    )
    table_key = _several(
        label=pgettext_lazy("rows", "Key"), required=False, help_text=_("No two rows of the table share it.")
    )
    file_folder = forms.ChoiceField(label=_("Folder"), widget=Picker, required=False)
    file_format = forms.ChoiceField(label=_("Format"), choices=[("csv", "CSV"), ("xlsx", "Excel")])
    email = _several(
        label=_("Email a link to"),
        required=False,
        help_text=_("They must sign in, and see only what they may read."),
    )

    def __init__(
        self, user: User, project: Project, job: Job | None, values: dict[str, Any], validate: bool
    ) -> None:
        super().__init__(user, project, job, values, validate)
        usable = discovery.usable(user).select_related("project").order_by("project__name", "name")
        tables = {table.reference_from(project): table for table in usable}
        self.offer(
            "source", [("", ""), *((name, f"{table.name} ({table})") for name, table in tables.items())]
        )
        self.dataset = tables.get(values.get("source", ""))
        for name in ("sent", "table_key"):
            self.offer(
                name, ((each.name, each.name) for each in (self.dataset.fields if self.dataset else ()))
            )
        places = grants.grants_of(project, grants.Right.WRITE, grants.Right.CREATE).filter(
            connection__writable=True
        )
        self.places = {str(each.pk): each for each in places}
        anew = gettext("a new table in {schema}")
        titles = (
            (pk, f"{each.connection} › {each if each.table else anew.format(schema=each)}")
            for pk, each in self.places.items()
        )
        self.offer("table_connection", [("", ""), *titles])
        self.place = self.places.get(values.get("table_connection", ""))
        self.folders = list(folders_for(project.home, "write").values_list("code", "name"))
        self.offer("file_folder", [("", ""), *self.folders])
        self.offer("email", ((person.username, str(person)) for person in access.people()))

    @classmethod
    def values_of(cls, project: Project, job: Job | None) -> dict[str, Any]:
        values: dict[str, Any] = {"to": "table", "table_mode": "replace", "file_format": "csv"}
        if job is None:
            return values
        saved: DeliveryDefinition = job.latest.definition
        every = [field.name for table in job.inputs() for field in table.fields]
        values |= {"source": saved.source, "sent": saved.fields or every, "email": saved.email, "to": "link"}
        if file := saved.file:
            values |= {"to": "file", "file_folder": file.folder, "file_format": file.format}
        if table := saved.table:
            values |= {
                "to": "table",
                "table_name": table.name,
                "table_mode": table.mode,
                "table_key": table.key,
            }
            try:
                values["table_connection"] = str(grants.writable(project, table).pk)
            except UserError:
                values["table_connection"] = ""
        return values

    def preselect(self) -> None:
        if self.dataset:
            names = [field.name for field in self.dataset.fields]
            hidden = reading.limits_for(self.user, self.dataset).hidden(names)
            self.values["sent"] = [name for name in names if name not in hidden]
            self.values["table_key"] = self.dataset.primary_key
            self.values["table_name"] = self.values.get("table_name") or self.dataset.code[:63]

    def suit_place(self) -> None:
        """An upsert needs one of the table's own keys."""
        if not (self.place and self.place.table and self.dataset):
            return
        try:
            with ASKING, connect(self.place.connection, preview_budget()) as session:
                table = session.describe(self.place.schema, self.place.table)
        except UserError:
            return  # The preview says why.
        keys, names = table.keys if table else [], {field.name for field in self.dataset.fields}
        if fitting := [key for key in keys if set(key) <= names]:
            self.values["table_key"] = list(fitting[0])
        unique = gettext("; and on ").join(", ".join(key) for key in keys)
        said = (
            gettext("{table} is unique on {unique}.")
            if keys
            else gettext("{table} has no unique key, which an upsert needs.")
        )
        self.fields["table_key"].help_text = said.format(table=self.place, unique=unique)

    def inputs(self) -> list[str]:
        return [str(self.dataset)] if self.dataset else []

    @property
    def source_is_closed(self) -> bool:
        return bool(self.dataset and closed_sources(self.project, [self.dataset]))

    def clean(self) -> None:
        to = self.cleaned_data.get("to", "")
        is_new = to == "table" and self.place and not self.place.table
        for name in (*NEEDED.get(to, []), *["table_name"] * bool(is_new)):
            if not (self.cleaned_data.get(name) or self.has_error(name)):
                self.add_error(name, self.fields[name].error_messages["required"])

    def stated(self) -> dict[str, Any]:
        data = self.cleaned_data
        stated = {"source": data["source"], "fields": data["sent"], "email": data["email"]}
        if data["to"] == "file":
            stated["file"] = {"folder": data["file_folder"], "format": data["file_format"]}
        if data["to"] == "table" and self.place:
            stated["table"] = {
                "connection": self.place.connection.code,
                "schema": self.place.schema,
                "name": self.place.table or data["table_name"],
                "mode": data["table_mode"],
                "key": data["table_key"],
            }
        return stated

    def preview(self, definition: DeliveryDefinition) -> dict[str, Any]:
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.
        from workbench.ui.grid import Rows

        assert self.dataset
        if findings := DeliveryKind().check(definition, self.project, {definition.source: self.dataset}):
            raise Invalid(findings)
        picked = {name: name for name in definition.fields}
        relation = reading.structure(self.dataset).select(picked)
        notes = (
            [self._outlook(definition.table, definition.code, relation.fields)] if definition.table else []
        )
        try:
            snapshot = reading.read(self.user, self.dataset)
            relation = snapshot.for_plans().relation.select(picked)
            notes.insert(
                0,
                gettext("{dataset}, version {number}{dated} has {rows:,} rows.").format(
                    dataset=snapshot.version.dataset,
                    number=snapshot.version.number,
                    dated=" " + gettext("for {day}").format(day=day)
                    if (day := snapshot.version.business_date)
                    else "",
                    rows=snapshot.version.rows,
                ),
            )
        except reading.NoRows as lack:
            notes.insert(0, str(lack))
        found = rows(relation.limit(settings.PREVIEW_ROWS).plan, budget=preview_budget())
        return {"rows": Rows(datasets.headings(self.dataset, relation.fields), found), "notes": notes}

    def _outlook(self, destination: Destination, code: str, fields: tuple[Field, ...]) -> str:
        from etl.delivery import fitting

        grant = grants.writable(self.project, destination)
        with ASKING, connect(grant.connection, preview_budget()) as session:
            table = fitting.examine(session, destination, grant, fields, fitting.mark_of(self.project, code))
        return (
            gettext("They fit {table}.").format(table=table)
            if table
            else gettext("The first run will create {destination}.").format(destination=destination)
        )
