import re
from difflib import get_close_matches
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tags.entities.tag_conditions import tag_choices
from tags.tagging.definition import FormulaTag
from tags.tagging.editors.base import MethodForm, Values
from tags.tagging.references import tags_in_formula
from workbench.engine.errors import Finding, Invalid
from workbench.engine.language.functions import function_help
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.ui.forms import TextArea


class FormulaForm(MethodForm):
    method, title, icon = "formula", _("Formula"), "math-function"
    about = _("Works a value out from other tags, such as spend divided by orders.")

    formula = forms.CharField(
        label=_("Formula"), widget=TextArea, error_messages={"required": _("Write a formula.")}
    )

    @classmethod
    def spell(cls, definition: FormulaTag, project: Project) -> Values:
        return {"formula": definition.formula}

    def build(self, values: Values) -> None:
        self.faults: list[Finding] = []

    @property
    def offers(self) -> dict[str, Any]:
        own = self.job.code if self.job else None
        tags = [
            {"name": tag.reference, "type": str(tag.heading.type), "comment": tag.name}
            for tag in tag_choices(self.user, self.project)
            if not tag.several and tag.reference != own
        ]
        return {"tags": tags, "functions": [each for each in function_help() if not each["aggregate"]]}

    @property
    def inputs(self) -> list[str]:
        return tags_in_formula(self.initial["formula"]) if self.initial.get("formula") else []

    @property
    def marks(self) -> dict[str, list[dict[str, Any]]]:
        return {"formula": [vars(finding) for finding in self.faults]}

    def stated(self) -> Values:
        return {"formula": self.cleaned_data["formula"]}

    def check_names(self) -> None:
        """The general check would speak of datasets, and mark nothing."""
        tags = tag_choices(self.user, self.project, action=Action.VIEW)
        known = [name for tag in tags for name in (tag.reference, str(tag.dataset))]
        for name in tags_in_formula(formula := self.parsed.formula):
            if name not in known:
                hint = "".join(
                    " " + gettext("Did you mean {name}?").format(name=each)
                    for each in get_close_matches(name, known, 1)
                )
                found = re.search(rf"\b{re.escape(name)}\b", formula, re.IGNORECASE)
                message = gettext("There is no tag “{name}” to use.{hint}").format(name=name, hint=hint)
                raise Invalid([Finding(("formula",), message, found.span() if found else None)])

    def show(self, finding: Finding) -> None:
        if finding.place == ("formula",):
            self.faults.append(finding)
        super().show(finding)
