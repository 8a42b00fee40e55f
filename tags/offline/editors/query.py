"""The SQL Processing page."""

import json
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import parameters
from scheduling.configuring.typed import UNNAMED
from scheduling.functions import offering
from scheduling.functions.rights import require_usable
from scheduling.submission.standards import report_on
from tags.offline.definitions import DRAFT_LENGTH, QueryDefinition
from tags.offline.editors.base import Values
from tags.offline.editors.keyed import KeyedEditor
from tags.offline.field_form import posted_fields, spell_fields
from tags.offline.kind import OfflineKind
from tags.offline.methods.keyed import Keyed, structures
from tags.offline.methods.query import QueryCode, QueryMethod
from tags.offline.result_form import ResultForm
from workbench.catalog import discovery, reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.language.tokens import macros_in_force
from workbench.engine.macros import parameters_in
from workbench.engine.types import Field
from workbench.projects.models import Project, User
from workbench.ui.forms import TextArea

METHOD = QueryMethod()


class QueryForm(ResultForm):
    sql = forms.CharField(label=_("Query"), max_length=DRAFT_LENGTH, strip=False, widget=TextArea)

    def __init__(self, user: User, project: Project, values: Values, validate: bool) -> None:
        self.text = values.get("sql", "").replace("\r\n", "\n")
        super().__init__(user, project, values | {"sql": self.text}, validate)
        self.initial["business_date"] = values.get("business_date") or project.yesterday().isoformat()
        self.names = parameters_in([text for text, _ in macros_in_force(self.text)])
        self.site_wide = parameters.defaults()
        for name in self.names:
            otherwise = (
                gettext("Left empty, it has the global value.")
                if name in self.site_wide
                else gettext("Left empty, each run must give it.")
            )
            self.fields[f"parameters_{name}"] = forms.CharField(
                label=f"${{{name}}}", required=False, strip=False, help_text=otherwise
            )

    def suggest_id(self) -> None:
        self.initial["entity_field"] = self.usual_id() or next((field.name for field in self.ids), "")
        self.offer_ids(self.ids)

    def parameter_fields(self) -> list[forms.BoundField]:
        return [self[f"parameters_{name}"] for name in self.names]


def _require_functions(logic: QueryDefinition, project: Project, user: User) -> None:
    try:
        require_usable(logic, project, [user])
    except UserError as error:
        raise Invalid([Finding(("sql",), str(error))]) from None


class QueryEditor(KeyedEditor):
    method = "sql"
    form: QueryForm

    @classmethod
    def spell(cls, definition: QueryDefinition | None, project: Project) -> Values:
        if definition is None:
            return {"entity_type": QueryForm.usual_entity_type(project)}
        entity = {"entity_type": definition.entity.type, "entity_field": definition.entity.field}
        given = {f"parameters_{name}": value for name, value in definition.values.items()}
        return {"sql": definition.sql} | entity | given | spell_fields(definition.fields)

    def build(self, values: Values, validate: bool) -> None:
        self.form, posted = QueryForm(self.user, self.project, values, validate), posted_fields(values)
        self.found: dict[str, Dataset] = {}
        self.faults: list[Finding] = []
        self.warnings: list[Finding] = []
        if fields := self._examine():
            self.form.offer_ids(fields)
            if not validate:  # What is saved is what the user saw.
                self.form.suggest_id()
            self.build_rows(((posted.get(f.name, {"field": f.name}), f.type) for f in fields), validate)
        else:
            # A draft can be saved before its query works.
            self.form.fields["entity_field"].required = False
            self.build_rows(((said, None) for said in posted.values()), validate)
        self.has_fields = bool(fields)
        self.basics.draw_for(self.user, OfflineKind.name, list(map(str, self.sources)), dated=False)

    def _parameters(self) -> dict[str, str | None]:
        """An input cannot tell empty text from no value, so an empty text that was saved stays."""
        saved = self.job.latest.definition.values if self.job else {}
        typed = {name: self.form.initial.get(f"parameters_{name}", "") for name in self.form.names}
        given = {name: text if text or saved.get(name) == "" else None for name, text in typed.items()}
        return {
            name: text for name, text in given.items() if text is not None or name not in self.form.site_wide
        }

    def _examine(self) -> tuple[Field, ...]:
        """The fields that the query gives. There are none while it has faults."""
        if not self.form.text.strip():
            return ()
        keys = {
            "entity": {"type": UNNAMED, "field": ""},
            "sql": self.form.text,
            "parameters": self._parameters(),
        }
        try:
            logic: QueryDefinition = self._unnamed(keys)  # type: ignore[assignment]
            self._find_sources(logic)
            _require_functions(logic, self.project, self.user)
            fields = METHOD.offered(logic, self.project, structures(self.found)).relation.fields
        except Invalid as invalid:
            self.faults = invalid.findings
            return ()
        report = report_on([QueryCode.of(logic)], self.found, self.project)
        self.faults, self.warnings = report.blocking, report.warnings
        return fields

    def _find_sources(self, logic: QueryDefinition) -> None:
        missing = []
        for use in METHOD.inputs(logic):
            try:
                self.found[use.reference] = reading.find_dataset(self.user, self.project, use.reference)
            except UserError as error:
                missing.append(use.finding(str(error)))
        if missing:
            raise Invalid(missing)

    def keys(self) -> Values:
        self.listed = [row for row in self.rows if len(row.chosen()) > 1]
        fields = [row.chosen() for row in self.listed]
        return {
            "entity": self.form.entity(),
            "parameters": self._parameters(),
            "sql": self.form.text,
            "fields": fields,
        }

    def findings(self, logic: Keyed) -> list[Finding]:
        return super().findings(logic) if self.has_fields else list(self.faults)

    def show(self, finding: Finding) -> None:
        if finding.place == ("sql",):
            self.faults += [finding] * (finding not in self.faults)
            self.form.show(Finding(("sql",), gettext("Mend the query.")))
        elif finding.place[:1] == ("parameters",):
            self.form.show(finding)
        else:
            super().show(finding)

    @property
    def status(self) -> str:
        findings = [*map(vars, self.faults), *(vars(each) | {"warning": True} for each in self.warnings)]
        return json.dumps({"sql": self.form.text, "findings": findings})

    @property
    def offers(self) -> dict[str, Any]:
        """For completion."""
        tables = discovery.for_completion(self.user, self.project)
        return {"tables": tables, "functions": offering.for_completion(self.user, self.project)}
