"""The Table Mapping page."""

from django.utils.translation import gettext_lazy as _

from scheduling.models import Job
from tags.offline.definitions import MappingDefinition
from tags.offline.editors.base import Values
from tags.offline.editors.keyed import KeyedEditor
from tags.offline.field_form import posted_fields, spell_fields, without_fields
from tags.offline.logic_form import DATE_PARTITION_NAMES, LogicForm
from workbench.catalog.models import Dataset
from workbench.projects.models import Project, User


class MappingForm(LogicForm):
    no_date = _("None: the whole table is read")
    has_associations = False

    def _usual_date(self, table: Dataset) -> str:
        """Other dates, such as a birthday, are to be mapped."""
        return next((name for name in table.partition_by if name.lower() in DATE_PARTITION_NAMES), "")


class MappingEditor(KeyedEditor):
    method = "mapping"
    form: MappingForm

    @classmethod
    def spell(cls, definition: MappingDefinition | None, project: Project) -> Values:
        return MappingForm.values_of(definition, project) | spell_fields(
            definition.fields if definition else []
        )

    @classmethod
    def preselect(cls, user: User, project: Project, job: Job | None, values: Values, anew: bool) -> Values:
        form = MappingForm(user, project, job.code if job else "", values, False)
        values |= form.preselect(anew)
        is_alike = posted_fields(values).keys() <= {field.name for field in form.source_fields}
        return without_fields(values) if anew and form.table and not is_alike else values

    def build(self, values: Values, validate: bool) -> None:
        self.form = MappingForm(self.user, self.project, self.job.code if self.job else "", values, validate)
        self.form.suggest_business_date()
        table, posted = self.form.table, posted_fields(values)
        self.found = {table.reference_from(self.project): table} if table else {}
        types = {field.name: field.type for field in self.form.source_fields}
        # One that the table has lost stays until it is unticked, so that nothing goes unnoticed.
        said = {name: row for name, row in posted.items() if name in types or row["use"]}
        said |= {name: {"field": name, "use": not posted} for name in types if name not in said}
        self.build_rows(((row, types.get(name)) for name, row in said.items()), validate)
        self.draw_for_table(self.form)

    def keys(self) -> Values | None:
        if not self.form.table:
            return None
        id = self.form.entity()["field"]
        self.listed = [row for row in self.rows if row.cleaned_data["use"] or row.initial["field"] == id]
        fields = [row.chosen() for row in self.listed]
        # A dataset that takes all the fields goes on taking those that its table gains.
        takes_all = self.job and not self.job.latest.definition.fields
        is_all = fields == [{"field": field.name} for field in self.form.source_fields]
        return self.form.logic() | {"fields": [] if takes_all and is_all else fields}
