"""The source, fields, key and associations of a logical table."""

import re
from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.editing import KindForm
from scheduling.logical import sections
from scheduling.logical.definition import KIND, TYPES, LogicalDefinition
from scheduling.logical.kind import LogicalKind, declaration
from scheduling.models import Job
from workbench.catalog import datasets, reading
from workbench.catalog.datasets import Note
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, Invalid
from workbench.engine.names import NAME_LENGTH
from workbench.engine.types import Type
from workbench.projects.codes import split_reference
from workbench.projects.models import Project, User
from workbench.ui.budgets import preview_budget
from workbench.ui.forms import Picker

_FIELD_KEY = re.compile(r"f([0-9]{1,5})_(field|use|name|key)")


@dataclass(frozen=True)
class FieldRow:
    field: forms.BoundField
    use: forms.BoundField
    name: forms.BoundField
    key: forms.BoundField
    type: Type | None
    """None if the source has lost it."""


@dataclass(frozen=True)
class AssociationRow:
    dimension: forms.BoundField
    name: forms.BoundField
    keys: dict[str, forms.BoundField]


class LogicalForm(KindForm):
    kind_name = KIND
    template = "logical/_form.html"

    subject_area = forms.ChoiceField(label=_("Subject Area"), widget=Picker)
    type = forms.ChoiceField(label=_("Logical Table Type"), choices=list(TYPES.items()))
    source = forms.ChoiceField(label=_("Source Table"), widget=Picker)

    def __init__(
        self, user: User, project: Project, job: Job | None, values: dict[str, Any], validate: bool
    ) -> None:
        super().__init__(user, project, job, values, validate)
        areas = sections.areas_of(project)
        self.areas = {f"{area.section.code}/{area.code}": f"{area.section} › {area}" for area in areas}
        self.offer("subject_area", [("", ""), *self.areas.items()])
        readable = reading.readable(user).exclude(project=project, code=job.code if job else "")
        tables = readable.select_related("placement").order_by("project__name", "name")
        self.tables = {table.reference_from(project): table for table in tables}
        stored = {name: table for name, table in self.tables.items() if not table.view_of_id}
        self.dimensions = {name: t for name, t in self.tables.items() if t.logical_type == "dimension"}
        self.offer("source", _choices(stored, values.get("source", "")))
        self.dataset = stored.get(values.get("source", ""))
        self._build_rows()

    def _build_rows(self) -> None:
        """A field that the source has lost stays until it is unticked, so that nothing goes unnoticed."""
        values, types = self.values, {f.name: f.type for f in (self.dataset.fields if self.dataset else ())}
        posted: dict[str, dict[str, Any]] = {}
        for key in list(values):
            if found := _FIELD_KEY.fullmatch(key):
                posted.setdefault(found[1], {})[found[2]] = values.pop(key)
        said = {row["field"]: row for row in posted.values() if "field" in row}
        said = {name: row for name, row in said.items() if name in types or row.get("use")}
        said |= {name: {"field": name, "use": not posted} for name in types if name not in said}
        self.rows = []
        for at, (name, row) in enumerate(said.items()):
            values.update({f"f{at}_{key}": value for key, value in row.items()})
            self.rows.append(
                FieldRow(
                    self._add(f"f{at}_field", forms.CharField(widget=forms.HiddenInput, strip=False)),
                    self._add(f"f{at}_use", forms.BooleanField(required=False)),
                    self._add(f"f{at}_name", forms.CharField(max_length=NAME_LENGTH, required=False)),
                    self._add(f"f{at}_key", forms.BooleanField(required=False)),
                    types.get(name),
                )
            )
        places = (re.fullmatch(r"a([0-9]{1,3})_dimension", key) for key in values if values[key])
        taken = [int(found[1]) for found in places if found]
        self.associations = [self._association(at, list(said)) for at in (*taken, max([-1, *taken]) + 1)]

    def _association(self, at: int, fields: list[str]) -> AssociationRow:
        chosen = self.values.get(f"a{at}_dimension", "")
        choices = _choices(self.dimensions, chosen, gettext("None") if chosen else gettext("Add one…"))
        dimension = forms.ChoiceField(label=gettext("Dimension Table"), choices=choices, required=False)
        name = forms.CharField(label=gettext("Prefix of its fields"), max_length=NAME_LENGTH, required=False)
        own = [("", ""), *((field, field) for field in fields)]
        keys = {
            key: forms.ChoiceField(label=gettext("Field that holds its {key}").format(key=key), choices=own)
            for key in (self.dimensions[chosen].placement.key if chosen in self.dimensions else [])
        }
        return AssociationRow(
            self._add(f"a{at}_dimension", dimension),
            self._add(f"a{at}_name", name),
            {key: self._add(f"a{at}_key{place}", field) for place, (key, field) in enumerate(keys.items())},
        )

    def _add(self, name: str, field: forms.Field) -> forms.BoundField:
        self.fields[name] = field
        return field.get_bound_field(self, name)

    @classmethod
    def values_of(cls, project: Project, job: Job | None) -> dict[str, Any]:
        if job is None:
            return {"type": "fact"}
        saved: LogicalDefinition = job.latest.definition
        source = _local(saved.source, project)
        values: dict[str, Any] = {"subject_area": f"{saved.section}/{saved.subject_area}", "source": source}
        shown = dict(saved.shown(field for table in job.own_outputs() for field in table.view_fields))
        for at, (name, field) in enumerate(shown.items()):
            row = {"field": field, "use": True, "name": name * (name != field), "key": name in saved.key}
            values |= {f"f{at}_{key}": value for key, value in row.items()}
        for at, each in enumerate(saved.associations):
            values |= {f"a{at}_dimension": _local(each.dimension, project), f"a{at}_name": each.name}
            home, code = split_reference(each.dimension, project)
            key = Dataset.objects.filter(project__code=home, code=code).values_list(
                "placement__key", flat=True
            )
            own = {theirs: shown.get(name, "") for name, theirs in each.keys.items()}
            values |= {f"a{at}_key{place}": own.get(name, "") for place, name in enumerate(key.first() or [])}
        return values | {"type": saved.type}

    def preselect(self) -> None:
        if self.dataset and not all(row.type for row in self.rows):
            for key in list(filter(_FIELD_KEY.fullmatch, self.values)):
                del self.values[key]
            self._build_rows()
        if self.dataset and not any(row.key.value() for row in self.rows):
            keyed = self.dataset.primary_key
            self.values.update({row.key.name: True for row in self.rows if row.field.value() in keyed})

    def clean(self) -> None:
        if self.dataset and not any(row.use.value() or row.key.value() for row in self.rows):
            self.add_error("source", gettext("Take at least one of its fields."))
        for row in self._associated():
            if not row.keys:
                self.add_error(row.dimension.name, gettext("You may not read this dimension, or it is gone."))

    def _associated(self) -> list[AssociationRow]:
        return [row for row in self.associations if row.dimension.value()]

    def stated(self) -> dict[str, Any]:
        data = self.cleaned_data
        section, _, area = data["subject_area"].partition("/")
        names = {row.field.value(): data[row.name.name] or row.field.value() for row in self.rows}
        taken = [row.field.value() for row in self.rows if row.use.value() or row.key.value()]
        return {
            "section": section,
            "subject_area": area,
            "type": data["type"],
            "source": data["source"],
            "fields": {
                field: data[row.name.name] for row in self.rows if (field := row.field.value()) in taken
            },
            "key": [names[row.field.value()] for row in self.rows if row.key.value()],
            "associations": [
                {
                    "name": data[row.name.name] or row.dimension.value().rpartition(".")[2],
                    "dimension": row.dimension.value(),
                    "keys": {names[field.value()]: key for key, field in row.keys.items()},
                }
                for row in self._associated()
            ],
        }

    def show(self, finding: Finding) -> None:
        match finding.place:
            case ("fields", name, *_):
                beside = next(([row.name.name] for row in self.rows if row.field.value() == name), [])
            case ("associations", int(at), *rest):
                row = self._associated()[at]
                beside = [row.name.name if rest == ["name"] else row.dimension.name]
            case ("key", *_):
                beside = ["type"]
            case _:
                return super().show(finding)
        return super().show(Finding(tuple(beside), finding.message))

    def preview(self, definition: LogicalDefinition) -> dict[str, Any]:
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.
        from workbench.ui.grid import Rows

        uses = LogicalKind().inputs(definition)
        sources = {
            use.reference: reading.find_dataset(self.user, self.project, use.reference) for use in uses
        }
        if findings := LogicalKind().check(definition, self.project, sources):
            raise Invalid(findings)
        snapshot = reading.read(self.user, source := sources[definition.source])
        declared = declaration(definition, source)
        relation = snapshot.for_plans().relation.select(dict(definition.shown(declared.view_fields)))
        headings = [datasets.heading(each, declared.notes.get(each.name, Note())) for each in relation.fields]
        found = rows(relation.limit(settings.PREVIEW_ROWS).plan, budget=preview_budget())
        return {
            "rows": Rows(headings, found),
            "notes": [gettext("It has {rows:,} rows.").format(rows=snapshot.version.rows)],
        }


def _local(reference: str, project: Project) -> str:
    return reference.removeprefix(f"{project.code}.")


def _choices(tables: dict[str, Dataset], chosen: str, blank: str = "") -> list[tuple[str, str]]:
    """One that is closed to them stays chosen, so that opening the form loses nothing."""
    closed = [(chosen, gettext("{chosen} · you may not read it").format(chosen=chosen))] * bool(
        chosen and chosen not in tables
    )
    return [("", blank), *((name, f"{table.name} ({table})") for name, table in tables.items()), *closed]
