from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tags.entities.list_files import load_list
from tags.tagging.definition import ListTag
from tags.tagging.editors.base import Values
from tags.tagging.editors.sourced import SourcedForm
from tags.tagging.lists import datasets_of
from workbench.engine.values import value_text
from workbench.projects.codes import split_reference
from workbench.projects.models import Project, User


class ListForm(SourcedForm):
    method, title, icon = "list", _("Imported list"), "file-upload"
    about = _("IDs from a file or a table, such as those who came to an event or opted out.")

    field = forms.ChoiceField(label=_("Each ID gets"), required=False)
    value = forms.CharField(label=_("Value"), required=False)

    @classmethod
    def begin(cls, user: User, project: Project) -> Values:
        return super().begin(user, project) | {"value": "yes"}

    @classmethod
    def spell(cls, definition: ListTag, project: Project) -> Values:
        home, table = split_reference(definition.source, project)
        return {
            "source_project": home,
            "source": table,
            "entity_type": definition.entity.type,
            "entity_field": definition.entity.field,
            "field": definition.field or "",
            "value": "" if definition.value is None else value_text(definition.value),
        }

    def build(self, values: Values) -> None:
        super().build(values)
        self.offer_fields("field", gettext("One value for all"))

    def after(self, action: str) -> Values:
        first = self.table.ids[0].name if self.table.ids else ""
        return self.initial | {"entity_field": self.table.usual_id() or first}

    def after_upload(self, file: UploadedFile) -> Values:
        type_code = self.initial.get("entity_type", "")
        id_types = {each.fields[0].type for each in datasets_of(self.project, type_code)}
        table, id = load_list(self.user, self.project, file, type_code, id_types)
        chosen = {"source_project": self.project.code, "source": table.code, "entity_field": id}
        return self.initial | chosen | {"field": ""}

    def clean(self) -> None:
        if not (self.initial.get("field") or self.cleaned_data.get("value")):
            self.add_error("value", gettext("Enter the value that every ID gets."))

    def stated(self) -> Values:
        keys = {key: value for key, value in self.table.logic().items() if key in ("source", "entity")}
        if field := self.cleaned_data["field"]:
            return keys | {"field": field}
        saved = [self.saved.value] if self.saved else []
        return keys | {"value": self.constant(self.cleaned_data["value"], saved)}
