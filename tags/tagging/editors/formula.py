from dataclasses import asdict
from typing import Any

from django import forms

from tags.entities.tag_conditions import tag_choices
from tags.tagging.definition import FormulaTag
from tags.tagging.editors.base import MethodForm, Values
from tags.tagging.references import tags_in_formula
from workbench.engine.errors import Finding
from workbench.engine.language.functions import FUNCTIONS
from workbench.projects.models import Project
from workbench.ui.forms import TextArea


class FormulaForm(MethodForm):
    method, title, icon = "formula", "Formula", "math-function"
    about = "Works a value out from other tags, such as spend divided by orders."

    formula = forms.CharField(widget=TextArea, error_messages={"required": "Write a formula."})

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
        return {"tags": tags, "functions": [asdict(each) for each in FUNCTIONS if not each.aggregate]}

    @property
    def inputs(self) -> list[str]:
        return tags_in_formula(self.initial["formula"]) if self.initial.get("formula") else []

    @property
    def marks(self) -> dict[str, list[dict[str, Any]]]:
        return {"formula": [vars(finding) for finding in self.faults]}

    def stated(self) -> Values:
        return {"formula": self.cleaned_data["formula"]}

    def show(self, finding: Finding) -> None:
        if finding.place == ("formula",):
            self.faults.append(finding)
        super().show(finding)
