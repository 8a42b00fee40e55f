from contextlib import suppress

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from tags.entities.tag_conditions import offer_tags, tag_choices
from tags.offline.result_form import ResultForm
from tags.tagging.definition import MAX_LAYERS, RulesTag
from tags.tagging.editors.base import MethodForm, Row, Values, rearranged, row_keys
from tags.tagging.references import entity_type_of
from workbench.engine.conditions import fields_tested
from workbench.engine.errors import Finding
from workbench.engine.values import value_text
from workbench.projects.models import Project, User
from workbench.ui.conditions import ConditionField, condition_json


class LayerRow(Row):
    noun = _("Layer")

    value = forms.CharField(
        label=_("Value"), error_messages={"required": _("Enter the value that it gives.")}
    )
    when = ConditionField(label=pgettext_lazy("condition", "When"))

    def clean_when(self) -> object:
        if self.cleaned_data["when"] is None:
            raise forms.ValidationError(gettext("Add a condition."))
        return self.cleaned_data["when"]


class RulesForm(MethodForm):
    method, title, icon = "rules", _("Rule layers"), "stack-2"
    about = _("Conditions over other tags, tried from the top: VIP, else loyal, else regular.")

    entity_type = forms.ChoiceField(label=_("Entity Type"), required=False)
    default = forms.CharField(label=_("Everyone else"), required=False)

    @classmethod
    def begin(cls, user: User, project: Project) -> Values:
        return {"entity_type": ResultForm.usual_entity_type(project), "r0-value": ""}

    @classmethod
    def spell(cls, definition: RulesTag, project: Project) -> Values:
        values = {"entity_type": entity_type_of(definition, project)}
        for at, layer in enumerate(definition.layers):
            values |= {f"r{at}-value": value_text(layer.value), f"r{at}-when": condition_json(layer.when)}
        return values | {"default": "" if definition.default is None else value_text(definition.default)}

    def build(self, values: Values) -> None:
        tags = tag_choices(self.user, self.project)
        tags = [tag for tag in tags if not (self.job and tag.reference == self.job.code)]
        self.types = sorted({tag.entity_type for tag in tags})
        self.offer("entity_type", [(code, code) for code in self.types])
        chosen = (
            values.get("entity_type")
            if values.get("entity_type") in self.types
            else min(self.types, default="")
        )
        keys = row_keys(values)[:MAX_LAYERS]
        self.parts = [LayerRow(key, at, values, self.is_bound) for at, key in enumerate(keys)]
        for row in self.parts:
            offer_tags(row.fields["when"], [tag for tag in tags if tag.entity_type == chosen])

    def after(self, action: str) -> Values:
        return rearranged(self.initial, action)

    @property
    def inputs(self) -> list[str]:
        named: set[str] = set()
        for row in self.parts:
            with suppress(forms.ValidationError):
                if condition := ConditionField().clean(row.initial["when"]):
                    named |= fields_tested(condition)
        return sorted(named)

    def stated(self) -> Values:
        saved = [*(layer.value for layer in self.saved.layers), self.saved.default] if self.saved else []
        layers = [
            {"value": self.constant(row.cleaned_data["value"], saved), "when": row.cleaned_data["when"]}
            for row in self.parts
        ]
        default = self.cleaned_data["default"]
        return {"layers": layers, "default": self.constant(default, saved) if default else None}

    def show(self, finding: Finding) -> None:
        match finding.place:
            case ("layers", int(at), *rest) if rest:
                self.parts[at].show(Finding(tuple(rest), finding.message))
            case _:
                super().show(finding)
