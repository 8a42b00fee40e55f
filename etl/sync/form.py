"""The source, columns and mode of a sync."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from etl.connections import grants
from etl.connections.asking import ASKING
from etl.connections.drivers import connect
from etl.connections.tables import Column, Table
from etl.sync import drift
from etl.sync.definition import MODES, SyncDefinition
from etl.sync.kind import CURSORS, DATES, KEYS, SyncKind
from scheduling.editing import KindForm
from scheduling.models import Job
from workbench.catalog import datasets
from workbench.engine.errors import Invalid, UserError
from workbench.projects.models import Project, User
from workbench.ui.budgets import preview_budget
from workbench.ui.forms import Picker


@dataclass(frozen=True)
class Line:
    column: Column
    is_picked: bool
    taken_as: str
    news: str


class SyncForm(KindForm):
    kind_name = SyncKind.name
    template = "sync/_form.html"

    table = forms.ChoiceField(
        label=_("Source Table"), widget=Picker, error_messages={"required": _("Choose a table.")}
    )
    columns = forms.MultipleChoiceField(
        label=_("Columns"), error_messages={"required": _("Pick at least one column.")}
    )
    mode = forms.ChoiceField(label=_("Mode"), choices=list(MODES.items()))
    date = forms.ChoiceField(
        label=_("Date column"),
        required=False,
        help_text=_("A date or time, or a number or text like 20240310."),
    )
    cursor = forms.ChoiceField(
        label=_("Cursor column"), required=False, help_text=_("It grows whenever a row changes.")
    )
    key = forms.MultipleChoiceField(
        label=pgettext_lazy("rows", "Key"),
        required=False,
        widget=forms.SelectMultiple({"data-picker": True}),
        help_text=_("No two rows share it."),
    )
    look_back = forms.IntegerField(
        label=_("Look-back"),
        min_value=0,
        required=False,
        help_text=_("Days for a date; minutes for a time, 60 if left empty."),
    )
    unfit = forms.ChoiceField(
        label=_("Zero dates and other values that do not fit"),
        choices=[("stop", _("Stop the run, and name the value")), ("empty", _("Store NULL, and count them"))],
    )

    def __init__(
        self, user: User, project: Project, job: Job | None, values: dict[str, Any], validate: bool
    ) -> None:
        super().__init__(user, project, job, values, validate)
        self.grants = {str(each.pk): each for each in grants.grants_of(project, grants.Right.READ)}
        self.offer(
            "table", [("", ""), *((pk, f"{each.connection} › {each}") for pk, each in self.grants.items())]
        )
        self.grant, self.trouble = self.grants.get(values.get("table", "")), ""
        self.outside = self._describe()
        columns = list(self.outside.columns.values()) if self.outside else []
        self.offer("columns", ((each.name, each.name) for each in columns))
        for name, kinds in (("date", DATES), ("cursor", CURSORS), ("key", KEYS)):
            fitting = [(each.name, each.name) for each in columns if each.type.kind in kinds]
            self.offer(name, [("", gettext("Choose…"))] * (name != "key") + fitting)

    def _describe(self) -> Table | None:
        if self.grant is None:
            return None
        try:
            with ASKING, connect(self.grant.connection, preview_budget()) as session:
                table = session.describe(self.grant.schema, self.grant.table)
            self.trouble = (
                "" if table else gettext("There is no table {grant} any more.").format(grant=self.grant)
            )
        except UserError as error:
            table, self.trouble = None, str(error)
        return table

    @classmethod
    def values_of(cls, project: Project, job: Job | None) -> dict[str, Any]:
        if job is None:
            return {"mode": "full", "unfit": "stop"}
        saved: SyncDefinition = job.latest.definition
        named = {
            "connection__code": saved.table.connection,
            "schema": saved.table.space,
            "table": saved.table.name,
        }
        grant = grants.grants_of(project, grants.Right.READ).filter(**named).first()
        return {
            **saved.model_dump(include={"mode", "date", "cursor", "key", "look_back", "unfit"}),
            **{f"as:{name}": type for name, type in saved.take_as.items()},
            "table": str(grant.pk) if grant else "",
            "columns": list(saved.columns),
        }

    def preselect(self) -> None:
        if table := self.outside:
            self.values["columns"] = [each.name for each in table.columns.values() if each.trait != "binary"]
            self.values["key"] = next(iter(table.keys), [])

    def _table_name(self) -> dict[str, str]:
        assert self.grant
        return {
            "connection": self.grant.connection.code,
            "schema": self.grant.schema,
            "name": self.grant.table,
        }

    @property
    def _saved(self) -> SyncDefinition | None:
        """The job as it was saved, if that is for the same table."""
        saved = self.job.latest.definition if self.job and self.outside else None
        return saved if saved and saved.table.dump() == self._table_name() else None

    def changes(self) -> list[str]:
        return (
            [text for _, text in drift.changes(self._saved, self.outside)]
            if self._saved and self.outside
            else []
        )

    def lines(self) -> Iterator[Line]:
        assert self.outside
        new = drift.new_columns(self._saved, self.outside) if self._saved else []
        for name, column in self.outside.columns.items():
            taken_as = self.values.get(f"as:{name}", "")
            yield Line(
                column, name in self.values.get("columns", []), taken_as, gettext("New") * (name in new)
            )

    def kept(self) -> Iterator[tuple[str, str]]:
        """The choices that cannot be drawn while the database does not answer, and must outlast that."""
        for name, value in self.values.items():
            if name in ("columns", "key", "date", "cursor") or name.startswith("as:"):
                yield from ((name, each) for each in (value if isinstance(value, list) else [value]))

    def clean(self) -> None:
        if self.grant and not self.outside:
            self.add_error("table", gettext("Its columns could not be read."))

    def stated(self) -> dict[str, Any]:
        data, lines = self.cleaned_data, list(self.lines())
        picked = [line for line in lines if line.is_picked]
        own = {"by_date": ["date"], "incremental": ["cursor", "key", "look_back"]}.get(data["mode"], [])
        return {key: data[key] for key in ("mode", "unfit", *own)} | {
            "table": self._table_name(),
            "columns": {line.column.name: str(line.column.type) for line in picked},
            "take_as": {
                line.column.name: line.taken_as
                for line in picked
                if line.taken_as in map(str, line.column.alternatives)
            },
            "left_out": [line.column.name for line in lines if not line.is_picked],
        }

    def preview(self, definition: SyncDefinition) -> dict[str, Any]:
        from etl.sync.source import opened  # Only work on rows imports the data stack.
        from workbench.ui.grid import Rows

        if findings := SyncKind().check(definition, self.project, {}):
            raise Invalid(findings)
        with (
            ASKING,
            opened(definition, self.project, preview_budget()) as source,
            closing(source.read(definition.fields, limit=settings.PREVIEW_ROWS)) as tables,
        ):
            rows = [tuple(row.values()) for table in tables for row in table.to_pylist()]
        headings = [datasets.heading(field, datasets.Note()) for field in definition.fields]
        notes = [
            gettext("The table's first rows, with times in {timezone}.").format(
                timezone=self.project.timezone
            ),
            *source.converter.notes,
        ]
        return {"rows": Rows(headings, rows), "notes": notes}
